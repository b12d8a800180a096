"""Pre-selects each argument's keywords: the longest verb or noun phrase of its claim and of its premise."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from askmesh.english.pipeline import english
from askmesh_gateway.review.store import ReviewStore

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span

# Two of these leave room for a step in a warrant of 200 characters.
_LONGEST = 70
_BATCH = 200


def longest_phrase(parsed: "Doc") -> str:
    texts = [" ".join(phrase.text.split()).strip(" .,;:!?…") for phrase in _phrases(parsed)]
    fitting = [text for text in texts if 0 < len(text) <= _LONGEST]
    return max(fitting, key=len, default=parsed.text[:_LONGEST])


def _phrases(parsed: "Doc") -> Iterator["Span"]:
    yield from parsed.noun_chunks
    for word in parsed:
        if word.pos_ in ("NOUN", "PROPN"):
            yield parsed[word.left_edge.i : word.right_edge.i + 1]
        elif word.pos_ == "VERB":
            yield parsed[word.i : word.right_edge.i + 1]


def select_keywords(store: ReviewStore, progress: Callable[[str, float], None]) -> int:
    """Fill in those that are missing, and return for how many arguments."""
    with store.reading() as database:
        waiting = database.execute(
            "SELECT id, claim, premise FROM arguments WHERE claim_keyword = ''"
        ).fetchall()
    # In batches, parsed outside the transaction, so that reviewers are never kept waiting.
    for start in range(0, len(waiting), _BATCH):
        progress("Selecting keywords", start / len(waiting))
        batch = waiting[start : start + _BATCH]
        texts = list({row[column] for row in batch for column in ("claim", "premise")})
        phrases = dict(zip(texts, map(longest_phrase, english("ner", "lemmatizer").pipe(texts)), strict=True))
        with store.writing() as database:
            database.executemany(
                "UPDATE arguments SET claim_keyword = ?, premise_keyword = ? WHERE id = ?",
                [(phrases[claim], phrases[premise], number) for number, claim, premise in batch],
            )
    return len(waiting)
