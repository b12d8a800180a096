"""The built-in outside back ends."""

import re
import time
from collections.abc import Iterator
from typing import Any

from pydantic import SecretStr

from askmesh.settings import Settings
from askmesh.v1.common_pb2 import Snippet
from askmesh_web.search.backend import Results, SearchError
from askmesh_web.search.http import JsonService, make_snippet, plain_query, without_markup
from askmesh_web.terms import search_words

_RESULTS = 10
_WIKIMEDIA = re.compile(
    r"(?:^|\.)(?:wiki(?:pedia|media|data|books|news|quote|source|versity|voyage)|wiktionary|mediawiki)\.org$"
)
_WIKI_ADVICE = {
    "readapidenied": "The wiki is private, and askmesh cannot log in. Export its pages, and index them.",
    "search-text-disabled": "The wiki does not search its text. Ask its owner to turn that on.",
}


def _plain(secret: SecretStr | None) -> str:
    return secret.get_secret_value().strip() if secret else ""


def _searxng_snippets(reply: Any) -> Iterator[Snippet]:
    """Wikipedia's extract comes only as an infobox."""
    for answer in reply.get("answers", []):
        # Older servers give bare text. Some kinds of answer, such as the weather, have no text.
        fields = answer if isinstance(answer, dict) else {"answer": answer}
        yield make_snippet(fields.get("answer"), "", fields.get("url"))
    for box in reply.get("infoboxes", []):
        facts = [each for each in box.get("attributes") or [] if isinstance(each.get("value"), str)]
        lines = [box.get("content"), *(f"{each.get('label')}: {each['value']}." for each in facts)]
        yield make_snippet(" ".join(filter(None, lines)), box.get("infobox"), box.get("id"))
    for result in reply["results"]:
        yield make_snippet(result.get("content"), result.get("title"), result.get("url"))


class Searxng:
    calls_per_second = 2.0

    def __init__(self, settings: Settings) -> None:
        advice = {
            403: "Turn JSON on: add `json` to `search.formats` in SearXNG's settings.yml.",
            429: "Its limiter turns programs away at any rate. Add this machine to `pass_ip` in SearXNG's "
            "limiter.toml, or set `server.limiter` to false in its settings.yml.",
        }
        self._service = JsonService(_plain(settings.searxng_url), "searxng_url", settings, advice)

    def search(self, question: str, deadline: float) -> Results:
        query = {"q": plain_query(question, 1_000, 200), "format": "json"}
        reply = self._service.call("GET", "/search", deadline, params=query)
        snippets = [snippet for snippet in _searxng_snippets(reply) if snippet.text][:_RESULTS]
        # An engine is suspended for hours at a time, which is normal. Its reason then reads
        # "Suspended: CAPTCHA", in the server's language.
        failed = ", ".join(
            f"{engine} ({why})"
            for engine, why, *_ in reply.get("unresponsive_engines", [])
            if ": " not in why or not snippets
        )
        return Results(snippets, failed and f"Some of its engines failed: {failed[:300]}.")


class Brave:
    calls_per_second = 1.0

    def __init__(self, settings: Settings) -> None:
        advice = dict.fromkeys([401, 403, 422], "Check ASKMESH_BRAVE_KEY.")
        self._service = JsonService(settings.brave_url, "brave_url", settings, advice)
        self._headers = {b"X-Subscription-Token": _plain(settings.brave_key).encode()}

    def search(self, question: str, deadline: float) -> Results:
        query = {"q": plain_query(question, 400, 50), "count": _RESULTS}
        reply = self._service.call("GET", "/res/v1/web/search", deadline, params=query, headers=self._headers)
        return Results(
            [
                make_snippet(
                    without_markup(result["description"]),
                    without_markup(result.get("title")),
                    result.get("url"),
                )
                for result in (reply.get("web") or {}).get("results", [])
                if result.get("description")
            ]
        )


class MediaWiki:
    # A search is two requests. Wikimedia allows 200 a minute, or 10 to a client that gives no contact.
    calls_per_second = 1.5

    def __init__(self, settings: Settings) -> None:
        contact = "Set ASKMESH_SEARCH_CONTACT to your email or web address."
        advice = dict.fromkeys([403] if settings.search_contact else [403, 429], contact)
        self._service = JsonService(_plain(settings.mediawiki_url), "mediawiki_url", settings, advice)
        if not settings.search_contact and _WIKIMEDIA.search(self._service.url.host):
            self.calls_per_second, self.how_to_go_faster = 5 / 60, contact

    def _query(self, deadline: float, **parameters: Any) -> Any:
        parameters |= {"action": "query", "format": "json"}
        reply = self._service.call("GET", "/api.php", deadline, params=parameters)
        if "error" in reply:
            code = str(reply["error"]["code"])[:80]
            raise SearchError(f"It reported the error {code}. {_WIKI_ADVICE.get(code, 'Try again later.')}")
        return reply["query"]

    def search(self, question: str, deadline: float) -> Results:
        # It finds only pages that hold every word.
        words = plain_query(" ".join(search_words(question)) or question, 300, 50)
        hits = self._query(deadline, list="search", srsearch=words, srwhat="text", srlimit=5)["search"]
        pages, warning = {}, ""
        try:
            if hits:
                ids = "|".join(str(hit["pageid"]) for hit in hits)
                # A little early, so that a stall here does not cost the snippets.
                found = self._query(deadline - 0.1, prop="extracts", pageids=ids, exintro=1, explaintext=1)
                pages = found.get("pages", {})
        except (SearchError, TimeoutError):
            warning = "Its extracts could not be fetched, so only its short snippets were read."
        site = self._service.url.copy_with(userinfo=b"")
        site = site.copy_with(path=f"{site.path.rstrip('/').removesuffix('/api.php')}/index.php")
        snippets = [
            make_snippet(text, hit["title"], site.copy_set_param("curid", hit["pageid"]))
            for hit in hits
            for text in (pages.get(str(hit["pageid"]), {}).get("extract"), without_markup(hit.get("snippet")))
            if text
        ]
        return Results(snippets, warning)


def _field(source: Any, name: str) -> Any:
    """A dotted name may be one key, or a path of them."""
    if not isinstance(source, dict):
        return None
    first, _, rest = name.partition(".")
    value = source[name] if name in source else _field(source.get(first), rest)
    return "\n\n".join(map(str, value)) if isinstance(value, list) else value


class OpenSearch:
    calls_per_second = 100.0

    def __init__(self, settings: Settings) -> None:
        advice = dict.fromkeys([401, 403], "Put the user and password in ASKMESH_OPENSEARCH_URL.")
        advice[404] = "End ASKMESH_OPENSEARCH_URL with the name of an index."
        self._service = JsonService(_plain(settings.opensearch_url), "opensearch_url", settings, advice)
        self._fields = [name.strip() for name in f"{settings.opensearch_fields},,".split(",")[:3]]

    def search(self, question: str, deadline: float) -> Results:
        # Unlike query_string, multi_match has no operators.
        match = {"query": question, "fields": list(filter(None, self._fields[:2])), "type": "most_fields"}
        request = {
            "query": {"multi_match": match},
            "_source": list(filter(None, self._fields)),
            "size": _RESULTS,
            "timeout": f"{max(round((deadline - time.monotonic()) * 800), 1)}ms",
        }
        reply = self._service.call("POST", "/_search", deadline, json=request)
        snippets = []
        for hit in reply["hits"]["hits"]:
            text, title, url = (_field(hit.get("_source"), name) for name in self._fields)
            snippets.append(make_snippet(text, title, url or f"{hit['_index']}/{hit['_id']}"))
        if failed := reply.get("_shards", {}).get("failed"):
            return Results(snippets, f"{int(failed)} of its shards failed, so results are missing.")
        return Results(snippets, "It timed out, so results are missing." if reply.get("timed_out") else "")
