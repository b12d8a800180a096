"""A generated question, and its line in a question file."""

import json
from dataclasses import dataclass

from askmesh.questions import Question


@dataclass(frozen=True)
class Suggestion:
    question: str
    # The accepted spellings of each answer.
    answers: tuple[tuple[str, ...], ...]
    kind: str
    # What it was made from: a sentence and its file, or a query in words.
    basis: str
    origin: str = ""
    # The numbers of the graph's sources that it may quote, or else the title and text of its passage.
    sources: tuple[int, ...] = ()
    passage: tuple[str, str] = ("", "")

    def as_question(self, number: int) -> Question:
        return Question(f"generated-{number}", self.question, self.answers, kind=f"generated: {self.kind}")

    def line(self, number: int) -> str:
        question = self.as_question(number)
        answers = [spellings[0] if len(spellings) == 1 else spellings for spellings in self.answers]
        fields = {"id": question.id, "question": self.question, "answers": answers, "kind": question.kind}
        return json.dumps(fields | {"generated": True, "basis": self.basis, "origin": self.origin}) + "\n"
