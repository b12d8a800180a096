import logging
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from askmesh.calls import Call, current_call
from askmesh.errors import BadInputError, NoDataError
from askmesh.settings import Settings
from askmesh.v1.common_pb2 import Refusal, Snippet
from askmesh.v1.web_qa_pb2 import ReadRequest
from askmesh_web.search.http import plain_query
from askmesh_web.search.outside import OutsideSearch
from askmesh_web.search.services import MediaWiki
from askmesh_web.service import WebQa

QUESTION = "Who founded Brindle Works?"
FOUND = {"results": [{"content": "Ona Quill founded Brindle Works.", "url": "https://example.org/brindle"}]}
KEY = "key-of-the-test"


@pytest.fixture
def recorded(shared):
    return lambda name: (shared / "data" / "search-replies" / f"{name}.json").read_bytes()


def searcher(**settings):
    search = OutsideSearch(Settings(**{"search_rate": 1000, **settings}))
    return lambda question=QUESTION: next(iter(search.search(question).values()))


def test_outside_search_is_off_until_configured(home):
    assert OutsideSearch(Settings()).search(QUESTION) == {}
    with pytest.raises(NoDataError, match="askmesh index"):
        WebQa(home, Settings()).read(ReadRequest(question=QUESTION))


def test_snippets_are_read_in_place_of_a_search(home, replay):
    server = replay(FOUND)
    WebQa(home, Settings(searxng_url=server.url)).read(ReadRequest(question=QUESTION, snippets=[Snippet()]))
    assert server.calls == []


def test_searxng_recording(replay, recorded):
    server = replay(recorded("searxng-excerpt"))
    results = searcher(searxng_url=server.url)()
    assert (server.calls[0].path, server.calls[0].query["format"]) == ("/search", "json")
    assert [snippet.url.split("/")[2] for snippet in results.snippets] == ["coffee.stackexchange.com"]
    assert results.warning == "Some of its engines failed: duckduckgo (CAPTCHA)."


# The SearXNG replies below are shaped by `get_json_response` in its searx/webutils.py.
@pytest.mark.parametrize("why", ["Suspended: CAPTCHA", "Ausgesetzt: zu viele Anfragen"])
def test_a_suspended_engine_matters_only_if_nothing_is_found(replay, why):
    suspended = {"unresponsive_engines": [["startpage", why]]}
    server = replay(FOUND | suspended, {"results": []} | suspended)
    search = searcher(searxng_url=server.url)
    assert search().warning == search().warning == "" and len(server.calls) == 1
    assert "startpage" in search("Who sank?").warning


@pytest.mark.parametrize(
    "fields",
    [
        {"answers": ["Ona Quill founded Brindle Works."]},
        {"answers": [{"template": "answer/weather.html"}, {"answer": "Ona Quill founded Brindle Works."}]},
        {"infoboxes": [{"infobox": "Brindle Works", "content": "Ona Quill founded it.", "id": None}]},
        {
            "infoboxes": [
                {"infobox": "Brindle Works", "attributes": [{"label": "Founder", "value": "Ona Quill"}]}
            ]
        },
    ],
)
def test_searxng_answers_and_infoboxes_are_read(home, replay, fields):
    settings = Settings(searxng_url=replay({"results": []} | fields).url)
    assert WebQa(home, settings).read(ReadRequest(question=QUESTION)).answers[0].text == "Ona Quill"


@pytest.mark.parametrize(
    ("setting", "reply", "advice"),
    [
        ("searxng_url", (429, {}), "pass_ip"),
        ("mediawiki_url", (429, {}), "ASKMESH_SEARCH_CONTACT"),
        ("mediawiki_url", {"error": {"code": "readapidenied"}}, "is private"),
    ],
)
def test_a_refusal_comes_with_advice_that_works(replay, setting, reply, advice):
    assert advice in searcher(**{setting: replay(reply).url})().warning


@pytest.mark.parametrize(("contact", "allowed"), [("", 10), ("ona@example.org", 200)])
def test_wikimedia_is_called_no_faster_than_it_allows(contact, allowed):
    # Making the back end calls nothing.
    wiki = MediaWiki(Settings(mediawiki_url="https://en.wikipedia.org/w/api.php", search_contact=contact))
    assert allowed / 2 < 2 * 60 * wiki.calls_per_second <= allowed


@pytest.mark.parametrize(
    ("question", "words"), [("When was The Who formed?", "The Who formed"), ("WHO MADE IT", "MADE")]
)
def test_a_wiki_is_searched_for_the_small_words_of_a_name(replay, question, words):
    server = replay({"query": {"search": []}})
    searcher(mediawiki_url=server.url)(question)
    assert server.calls[0].query["srsearch"] == words


@pytest.mark.parametrize(
    ("name", "opening"),
    [("brave-web_0", "See posts, photos and more on Facebook"), ("brave-web_1", "Translate texts & full")],
)
def test_brave_recordings(replay, recorded, name, opening):
    server = replay(recorded(name))
    results = searcher(brave_key=KEY, brave_url=server.url)("word " * 190)
    assert results.snippets[0].text.startswith(opening)
    assert (server.calls[0].path, server.calls[0].headers["X-Subscription-Token"]) == (
        "/res/v1/web/search",
        KEY,
    )
    assert len(server.calls[0].query["q"].split()) == 50


@pytest.mark.parametrize("reply", [{}, {"web": {"results": [{"title": "No description"}]}}])
def test_brave_may_find_nothing(replay, reply):
    results = searcher(brave_key=KEY, brave_url=replay(reply).url)()
    assert (results.snippets, results.warning) == ([], "")


def test_mediawiki_recording_with_extracts(replay, recorded):
    extracts = {"query": {"pages": {"23862": {"extract": "Guido van Rossum made Python."}}}}
    server = replay(recorded("mediawiki-default"), extracts)
    extract, snippet, *_ = searcher(mediawiki_url=f"{server.url}/w/api.php")("Who made Python?").snippets
    assert (extract.text, extract.url) == (
        "Guido van Rossum made Python.",
        f"{server.url}/w/index.php?curid=23862",
    )
    assert snippet.text.startswith("Python is a high-level")
    assert (server.calls[0].query["srsearch"], server.calls[0].query["srwhat"]) == ("made Python", "text")
    assert server.calls[1].path == "/w/api.php"
    assert server.calls[1].query["pageids"].startswith("23862|21356332")


def test_mediawiki_keeps_its_snippets_when_extracts_fail(replay, recorded):
    results = searcher(mediawiki_url=replay(recorded("mediawiki-default"), (500, {})).url)()
    assert results.snippets[0].text.startswith("Python is") and "extracts" in results.warning


def test_mediawiki_leaves_out_a_page_with_no_text(replay, recorded):
    results = searcher(mediawiki_url=replay(recorded("mediawiki-what_near_match"), {"query": {}}).url)()
    assert (results.snippets, results.warning) == ([], "")


def test_mediawiki_reports_errors_in_the_body_and_is_told_the_contact(replay, recorded):
    server = replay(recorded("mediawiki-what_title"))
    results = searcher(mediawiki_url=server.url, search_contact="ona@example.org")()
    assert "search-title-disabled" in results.warning
    assert "ona@example.org" in server.calls[0].headers["User-Agent"]


@pytest.mark.parametrize("total", [{"total": {"value": 1}}, {"total": 1}, {}])
@pytest.mark.parametrize(
    ("trouble", "warning"),
    [({}, ""), ({"timed_out": True}, "timed out"), ({"_shards": {"failed": 2}}, "2 of its shards")],
)
def test_opensearch_partial_replies(replay, total, trouble, warning):
    hit = {"_index": "notes", "_id": "7", "_source": {"page": {"body": "Some text."}}}
    server = replay({"hits": {"hits": [hit], **total}, **trouble})
    results = searcher(opensearch_url=f"{server.url}/notes", opensearch_fields="page.body")()
    assert results.snippets == [Snippet(text="Some text.", url="notes/7")]
    assert warning in results.warning and bool(warning) == bool(results.warning)
    assert server.calls[0].path == "/notes/_search"


def test_html_then_429_then_stalls_each_give_their_reason(home, replay):
    server = replay(b"<html>Hello</html>", (429, {}), "stall", "trickle")
    settings = Settings(searxng_url=server.url, search_seconds=600, search_rate=1000, search_rest_seconds=0)
    service = WebQa(home, settings)
    for reason in ("not JSON", "429", "in time", "in time"):
        # Only the caller's deadline can end the stalls.
        token = current_call.set(Call("test", time.monotonic() + (1 if reason == "in time" else 60)))
        reply = service.read(ReadRequest(question=QUESTION))
        current_call.reset(token)
        assert [(each.source, reason in each.reason) for each in reply.unreachable] == [("searxng", True)]
        assert reply.refusal.reason == Refusal.REASON_UNREACHABLE


def test_one_service_answers_while_the_other_refuses(home, replay):
    brave = replay({"web": {"results": [{"description": "<b>Ona Quill</b> founded Brindle Works."}]}})
    settings = Settings(searxng_url=replay((403, {})).url, brave_key=KEY, brave_url=brave.url)
    reply = WebQa(home, settings).read(ReadRequest(question=QUESTION))
    assert (reply.answers[0].text, reply.answers[0].selected) == ("Ona Quill", True)
    assert [each.source for each in reply.unreachable] == ["searxng"]
    assert "search.formats" in reply.unreachable[0].reason


@pytest.mark.parametrize("failure", [(422, {}), KEY.encode(), {"web": KEY, "hits": KEY}])
@pytest.mark.parametrize("key", [KEY, f"{KEY}\n{KEY}"])
def test_a_key_is_in_no_reply_and_no_log(home, replay, caplog, failure, key):
    caplog.set_level(logging.DEBUG, "askmesh_web")
    caplog.set_level(logging.INFO)
    server = replay(failure)
    with_password = server.url.replace("//", f"//admin:{KEY}@")
    settings = Settings(brave_key=key, brave_url=server.url, opensearch_url=with_password)
    reply = WebQa(home, settings).read(ReadRequest(question=QUESTION))
    assert len(reply.unreachable) == 2
    assert KEY not in f"{reply} {caplog.text} {settings!r}"


def test_no_redirect_is_followed(replay):
    elsewhere = replay(FOUND)
    assert "302" in searcher(searxng_url=replay((302, {"Location": elsewhere.url})).url)().warning
    assert elsewhere.calls == []


def test_commands_reach_a_service_as_plain_words(replay):
    server = replay(FOUND)
    searcher(searxng_url=server.url)('!!g :fr <3 "who" NEAR(a*) -founded <script>')
    assert server.calls[0].query["q"] == "g fr 3 who near a founded script"


@given(st.text(st.sampled_from('ab !:<"-+*\n'), max_size=40))
def test_no_word_of_a_query_opens_with_a_command(question):
    query = plain_query(question, 20, 5)
    assert len(query) <= 20 and len(query.split()) <= 5
    assert all(word[0] in "ab" for word in query.split())


def test_the_cache_is_bounded_and_expires(replay):
    server = replay(FOUND)
    search = searcher(searxng_url=server.url, search_cache_size=1)
    for question in ("one", "one", "two", "one"):
        assert search(question).snippets
    assert [call.query["q"] for call in server.calls] == ["one", "two", "one"]
    search = searcher(searxng_url=server.url, search_cache_seconds=0)
    search(), search()
    assert len(server.calls) == 5


def test_a_failing_service_is_rested(replay):
    server = replay((500, {}))
    search = searcher(searxng_url=server.url)
    assert ["rested" in search().warning for _ in range(5)] == [False, False, False, True, True]
    assert len(server.calls) == 3


@pytest.mark.parametrize("wait", ["120", "Fri, 31 Dec 2100 23:59:59 GMT"])
def test_retry_after_is_honoured(replay, wait):
    server = replay((429, {"Retry-After": wait}), FOUND)
    search = searcher(searxng_url=server.url)
    assert "429" in search().warning and "rested" in search().warning
    assert len(server.calls) == 1


def test_the_rate_limit_holds_calls_back(replay):
    server = replay(FOUND)
    search = searcher(searxng_url=server.url, search_rate=0.001)
    assert search("one").snippets and "ASKMESH_SEARCH_RATE" in search("two").warning
    assert len(server.calls) == 1


def test_a_plugin_is_found_by_entry_point_and_used_only_when_named(tmp_path, monkeypatch):
    (tmp_path / "echo_search.py").write_text(
        "from askmesh_web.search.backend import Results, Snippet\n"
        "class Echo:\n"
        "    calls_per_second = 10\n"
        "    def __init__(self, settings): pass\n"
        "    def search(self, question, deadline): return Results([Snippet(text=question)])\n"
    )
    info = tmp_path / "echo_search-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: echo-search\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[askmesh.search]\necho = echo_search:Echo\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert OutsideSearch(Settings()).backends == {}
    assert searcher(search_plugins="echo")().snippets == [Snippet(text=QUESTION)]


@pytest.mark.parametrize("setting", ["search_plugins", "searxng_url", "opensearch_url"])
def test_a_bad_setting_is_named(setting):
    with pytest.raises(BadInputError, match=f"ASKMESH_{setting.upper()}"):
        OutsideSearch(Settings(**{setting: "nonsense"}))
