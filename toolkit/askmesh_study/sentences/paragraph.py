"""The unit of a corpus."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Paragraph:
    article: str
    sentences: list[str]
    # Whether each sentence holds an answer; None where nobody set questions.
    labels: list[bool] | None = None
