"""The ranker's Run: a page of a given query's rows. It needs no model."""

import time
from contextlib import suppress

from askmesh.backends.base import Page
from askmesh.backends.served import ServedBackend
from askmesh.errors import NoDataError
from askmesh.home import Home
from askmesh.limits import MESSAGE_BYTES, MOST_COUNTED, answer_limit
from askmesh.query.english import in_english
from askmesh.query.wire import from_message, to_message
from askmesh.rows import add_row, column_of
from askmesh.v1.common_pb2 import Reading
from askmesh.v1.memory_ranker_pb2 import RunRequest, RunResponse
from askmesh_ranker.paging import Pages

# A page of long rows ends early, so that it fits in a message.
_PAGE_BYTES = MESSAGE_BYTES // 2


class QueryRunner:
    def __init__(self, home: Home) -> None:
        self._served = ServedBackend(home)

    def warm(self) -> None:
        with suppress(NoDataError):
            self._served.get()

    def run(self, request: RunRequest) -> RunResponse:
        started = time.perf_counter()
        given = from_message(request.query)
        version, backend = self._served.versioned()
        query = backend.resolve(given)
        # Resolved, so that a token goes as well with the tree that was sent as with the one that came back.
        tree = to_message(query)
        pages = Pages(version, tree)
        offset = pages.offset(request.page_token)
        reading = Reading(query=tree, words=in_english(query), sql=backend.sql(query), probability=1)

        prepared = time.perf_counter()
        page = backend.run(query, offset, answer_limit(request.page_size))
        response = _response(page, reading)
        end = offset + len(response.answers)
        if response.answers and end < page.total:
            response.next_page_token = pages.token(end)
        response.sources.extend(backend.sources(query))
        response.timings.add(stage="prepare", milliseconds=1000 * (prepared - started))
        response.timings.add(stage="query", milliseconds=1000 * (time.perf_counter() - prepared))
        return response


def _response(page: Page, reading: Reading) -> RunResponse:
    total = min(page.total, MOST_COUNTED)
    response = RunResponse(columns=map(column_of, page.columns), reading=reading, total=total)
    size = 0
    for row in page.rows:
        size += add_row(response, row, confidence=1, is_selected=True).ByteSize()
        if size > _PAGE_BYTES:
            break
    response.reading.total = total
    response.reading.truncated = len(response.answers) < total
    if page.covered is not None:
        response.coverage.rows = min(page.covered, MOST_COUNTED)
    return response
