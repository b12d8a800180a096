"""The web QA service. Its readers are imported when there is something to read, and not before."""

import time

from askmesh import documents, limits
from askmesh.documents import DocumentIndex
from askmesh.errors import BadInputError, NoDataError
from askmesh.home import Home, Manifest
from askmesh.models.devices import wants_gpu
from askmesh.settings import Settings
from askmesh.storage.following import Following
from askmesh.v1 import common_pb2
from askmesh.v1.common_pb2 import Passage, Refusal, Unreachable
from askmesh.v1.web_qa_pb2 import ReadRequest, ReadResponse
from askmesh_web.kinds import Kind, kind_of
from askmesh_web.search.backend import Results
from askmesh_web.search.found import Found
from askmesh_web.search.local import search_index
from askmesh_web.search.outside import OutsideSearch


class WebQa:
    def __init__(self, home: Home, settings: Settings) -> None:
        self._outside = OutsideSearch(settings)
        self._on_gpu = wants_gpu(settings.device)
        self._indexes = Following(home, [documents.PART], _open_index)

    def warm(self) -> None:
        if self._current_index() or self._outside.backends:
            from askmesh_web.answering import load_models, use_gpu

            load_models()
            if self._on_gpu:
                use_gpu()

    def read(self, request: ReadRequest) -> ReadResponse:
        started = time.perf_counter()
        question = _question(request)
        index = None if request.snippets else self._current_index()
        if not (request.snippets or index or self._outside.backends):
            raise NoDataError("There is no text to read. Run `askmesh index`, or set a search service.")
        kind = Kind.ENTITY if request.HasField("form") else kind_of(question)
        if kind == Kind.OPINION or (kind == Kind.ADVICE and not index):
            message = "This asks for an opinion or advice. Ask for a fact."
            return ReadResponse(refusal=Refusal(reason=Refusal.REASON_OPINION, message=message))
        indexed = search_index(index, question) if index else []
        results = (
            {"": Results(list(request.snippets))} if request.snippets else self._outside.search(question)
        )
        found = Found(
            index, indexed, [[Passage(snippet=one) for one in each.snippets] for each in results.values()]
        )
        unreachable = [
            Unreachable(source=name, reason=each.warning) for name, each in results.items() if each.warning
        ]
        searched = time.perf_counter()

        from askmesh_web.answering import answer, use_gpu

        if self._on_gpu:
            use_gpu()
        form = request.form if request.HasField("form") else None
        reply = answer(question, form, request.reader, found)
        if unreachable and not found.passages and not reply.answers:
            reply.refusal.CopyFrom(Refusal(reason=Refusal.REASON_UNREACHABLE, message="The search failed."))
        del reply.answers[limits.answer_limit(request.max_answers) :]
        reply.unreachable.extend(unreachable)
        reply.timings.add(stage="search", milliseconds=(searched - started) * 1000)
        reply.timings.add(stage="answer", milliseconds=(time.perf_counter() - searched) * 1000)
        return reply

    def _current_index(self) -> DocumentIndex | None:
        return self._indexes.get()[1]


def _open_index(manifest: Manifest) -> DocumentIndex:
    index = DocumentIndex(manifest.store / manifest.parts[documents.PART])
    # A damaged index fails here, before it replaces the one in use.
    search_index(index, "askmesh")
    return index


def _question(request: ReadRequest) -> str:
    if request.reader not in common_pb2.Reader.values():
        raise BadInputError(f"There is no reader {request.reader}. Choose neural or shapaqa.")
    if not request.HasField("form"):
        limits.check_question(request.question)
        return request.question
    from askmesh_web.shapaqa.forms import as_question, check_form

    check_form(request.form)
    limits.check_question(question := as_question(request.form))
    return question
