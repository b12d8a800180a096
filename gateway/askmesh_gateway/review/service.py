"""The gateway's calls for feedback, examples and review."""

import unicodedata
from dataclasses import dataclass

from askmesh import endpoints
from askmesh.errors import BadInputError
from askmesh.home import Home
from askmesh.serving.server import Handlers
from askmesh.suggestions import stored_suggestions
from askmesh.v1.gateway_pb2 import (
    ListExamplesRequest,
    ListExamplesResponse,
    SendFeedbackRequest,
    SendFeedbackResponse,
)
from askmesh.v1.review_pb2 import (
    NextTaskRequest,
    NextTaskResponse,
    ReportRequest,
    ReportResponse,
    SubmitWorkRequest,
    SubmitWorkResponse,
)
from askmesh_gateway.review.feedback import store_feedback
from askmesh_gateway.review.qualifying import is_qualified, mark_test, questions_for
from askmesh_gateway.review.report import make_report
from askmesh_gateway.review.store import ReviewStore
from askmesh_gateway.review.tasks import scoring_task, writing_task
from askmesh_gateway.review.work import store_judgement, store_score

_NAME_CHARACTERS = 60


@dataclass(frozen=True)
class Review:
    home: Home
    store: ReviewStore

    @property
    def handlers(self) -> Handlers:
        return {
            endpoints.SEND_FEEDBACK: self.send_feedback,
            endpoints.LIST_EXAMPLES: self.list_examples,
            endpoints.NEXT_TASK: self.next_task,
            endpoints.SUBMIT_WORK: self.submit_work,
            endpoints.REPORT: self.report,
        }

    def send_feedback(self, request: SendFeedbackRequest) -> SendFeedbackResponse:
        store_feedback(self.store, request)
        return SendFeedbackResponse()

    def list_examples(self, _: ListExamplesRequest) -> ListExamplesResponse:
        return ListExamplesResponse(questions=stored_suggestions(self.home))

    def next_task(self, request: NextTaskRequest) -> NextTaskResponse:
        reviewer = _reviewer(request.reviewer)
        with self.store.reading() as database:
            qualified = is_qualified(database, reviewer)
            if qualified is None:
                return NextTaskResponse(test=questions_for(database, reviewer))
            if not qualified:
                return NextTaskResponse(disqualified=True)
            task = scoring_task if request.activity == NextTaskRequest.ACTIVITY_SCORE else writing_task
            return task(database, reviewer, request.skip)

    def submit_work(self, request: SubmitWorkRequest) -> SubmitWorkResponse:
        reviewer = _reviewer(request.reviewer)
        work = request.WhichOneof("work")
        if work is None:
            raise BadInputError("The request holds no work. Send a test, a judgement or a score.")
        with self.store.writing() as database:
            if work == "test":
                mark_test(database, reviewer, request.test.choices)
            elif not is_qualified(database, reviewer):
                raise BadInputError("You have not passed the qualifying test. Fetch the next task to see it.")
            elif work == "judgement":
                store_judgement(database, reviewer, request.judgement)
            else:
                store_score(database, reviewer, request.score)
        return SubmitWorkResponse()

    def report(self, _: ReportRequest) -> ReportResponse:
        with self.store.reading() as database:
            return make_report(database)


def _reviewer(name: str) -> str:
    """One spelling for each person, or they could score their own warrants by accident."""
    reviewer = " ".join(unicodedata.normalize("NFKC", name).casefold().split())
    if not 0 < len(reviewer) <= _NAME_CHARACTERS:
        raise BadInputError(f"A reviewer's name has 1 to {_NAME_CHARACTERS} characters. Give such a name.")
    return reviewer
