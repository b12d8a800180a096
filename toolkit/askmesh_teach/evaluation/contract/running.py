"""Checks a ranker's Run, which it need not have."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from askmesh.backends.base import Backend
from askmesh.client import run_request
from askmesh.errors import AskmeshError, BadInputError
from askmesh.query.nodes import Aggregate, Figure, Members, Query, Select, Term
from askmesh.v1.memory_ranker_pb2 import RunRequest, RunResponse
from askmesh_teach.evaluation.contract.rules import Findings

Send = Callable[[RunRequest], RunResponse | AskmeshError]

_PAGE_ROWS = 2
_NO_CLASS = Select(Members(Term("a class that no graph holds")))


def findings_of_run(send: Send, backend: Backend | None) -> Iterator[tuple[str, Findings]]:
    """Each check's name with its findings. Without the service's data, only its refusals are tested."""
    yield "Run refuses a bad query or page token", _refuses(send)
    classes = sorted(backend.catalog.classes.values(), key=lambda each: each.size) if backend else []
    # The smallest that fills more than two pages.
    listings = [Select(Members(Term(each.id))) for each in classes if each.size > 2 * _PAGE_ROWS][:1]
    yield (
        "Run's pages follow each other, and add up to its total",
        [finding for listing in listings for finding in _pages_follow(send, listing)],
    )


def _refuses(send: Send) -> Findings:
    for what, request in {
        "an empty query": RunRequest(),
        "an unknown class": run_request(_NO_CLASS),
        "a made-up page token": run_request(_NO_CLASS, page_token="made up"),
    }.items():
        reply = send(request)
        yield isinstance(reply, BadInputError), f"{what} did not get INVALID_ARGUMENT"


def _pages_follow(send: Send, listing: Select) -> Findings:
    def page(query: Query, rows: int, token: str = "") -> RunResponse:
        reply = send(run_request(query, rows, token))
        if isinstance(reply, AskmeshError):
            raise reply
        return reply

    try:
        both, first = page(listing, 2 * _PAGE_ROWS), page(listing, _PAGE_ROWS)
        second = page(listing, _PAGE_ROWS, first.next_page_token)
        count = page(replace(listing, columns=(Figure(Aggregate.COUNT),)), 1)
    except AskmeshError as error:
        yield False, f"listing a class failed ({error})"
        return
    paged, whole = (
        [list(row.cells) for one in pages for row in one.answers] for pages in ([first, second], [both])
    )
    yield len(whole) == 2 * _PAGE_ROWS, f"a page of {2 * _PAGE_ROWS} has {len(whole)} rows"
    yield paged == whole, f"two pages have {paged}, and one of twice their size has {whole}"
    yield all(len(cells) == len(both.columns) == 1 for cells in whole), "a listing has not just one column"
    counted = [list(row.cells) for row in count.answers]
    yield counted == [[str(both.total)]], f"the total is {both.total}, and the count is {counted}"
    yield not count.next_page_token, "the last page has a next_page_token"
