"""Looks a value up by its row and column, in a table or in lines such as "Fuse: 13 A"."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from askmesh.answers import answer_key
from askmesh.passages import Entry, Piece, Role
from askmesh.v1.common_pb2 import Answer, Passage, Snippet
from askmesh_web.answer_types import DATE, NUMBER, can_answer, expected_types
from askmesh_web.kinds import Kind
from askmesh_web.manuals.query import Query, context_of, heading_of, terms_of
from askmesh_web.manuals.sections import cells_of, evidence_of
from askmesh_web.reader import Extraction, extract
from askmesh_web.scorer import Features, Scorer
from askmesh_web.windows import Window

_ROWS = 3
# The share of a row's key, or of a label, that the question must have for the row to be looked at.
_LEAST_ASKED = 0.3
# Longer cells are prose, which the reader finds spans in.
_LONGEST_VALUE = 120
_LABELLED = re.compile(r"(?:- |\d+\. )?([^:\n.]{2,90}): +(\S.{0,70}?)[.\s*]*")
_ASIDE = re.compile(r"\s*\([^()]*\)")
_DAY = re.compile(r"\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d\d")
_COMPUTED = re.compile(
    r"(?i)\b(?:(?<=the )(?:\w{3,}est|most|least|best|worst|average|sum)|more|fewer|less)\b"
)
_SENTENCES = re.compile(r"\w\. [A-Z]\w* \w+ ")
_VERDICTS = {
    **dict.fromkeys(["yes", "y", "true", "supported", "available", "✓", "✔", "✔️", "✅"], "yes"),
    **dict.fromkeys(["no", "n", "false", "not supported", "unsupported", "not available", "✗", "❌"], "no"),
}


class Cell(NamedTuple):
    column: str
    value: str
    piece: Piece

    @property
    def verdict(self) -> str | None:
        return _VERDICTS.get(self.value.casefold().rstrip(".*"))


class Row(NamedTuple):
    entry: Entry
    cells: list[Cell]
    text: str
    # Where `text` starts in the passage.
    start: int

    @property
    def keys(self) -> list[str]:
        """What a question may name it by: any of its cells, or a lone value's label."""
        names = [cell.value for cell in self.cells] if self.cells[1:] else [self.cells[0].column]
        return [_ASIDE.sub("", name) for name in names]


class Lookup(NamedTuple):
    row: Row
    cell: Cell
    # The cell's words, or for a yes/no question its verdict.
    text: str
    features: Features


def _rows_in(entry: Entry) -> Iterator[Row]:
    if entry.is_row:
        yield Row(entry, [Cell(*each) for each in cells_of(entry)], entry.passage.snippet.text, 0)
        return
    for piece in entry.pieces:
        if piece.role != Role.CODE and (match := _LABELLED.fullmatch(entry.text_of(piece))):
            value = Piece(Role.CELL, piece.start + match.start(2), piece.start + match.end(2))
            yield Row(entry, [Cell(match[1], match[2], value)], match[0], piece.start)


def _likeliest_rows(query: Query) -> list[Row]:
    def fit(row: Row) -> float:
        asked = max(query.share_asked(key) * (1 + query.coverage(key)) for key in row.keys)
        if asked < _LEAST_ASKED:
            return 0
        asked += 0 if row.cells[1:] else query.share_asked(heading_of(row.entry))
        return asked + 2 * query.coverage(context_of(row.entry), row.text) + query.pairs_in(row.text)

    fits = [(fit(row), row) for entry in query.entries for row in _rows_in(entry)]
    return [row for score, row in sorted(fits, key=lambda pair: -pair[0])[:_ROWS] if score]


def _shape(question: str, kind: Kind, cell: Cell) -> Features:
    if kind == Kind.YES_NO:
        return {"says yes or no": 1}
    wants = expected_types(question)
    is_date = bool(DATE.fullmatch(cell.value) or _DAY.match(cell.value))
    is_number = bool(NUMBER.match(cell.value.lstrip("$€£¥<>~≤≥ ")))
    is_name = not is_number and not is_date
    return {
        "type fits": wants["date"] * (2 * is_date - 1)
        + (wants["count"] + wants["quantity"]) * (2 * (is_number and not is_date) - 1)
        + (wants["person"] + wants["group"] + wants["place"]) * (2 * is_name - 1),
    }


def _describe(query: Query, row: Row, cell: Cell, read: Extraction) -> Features:
    others = [each for each in row.cells if each is not cell]
    keys = [_ASIDE.sub("", each.value) for each in others] or row.keys
    key = max(keys, key=lambda each: (query.share_asked(each), query.coverage(each)))
    key_column = others[keys.index(key)].column if others else ""
    named = f"{key_column} {key} {cell.column}"
    left = [term for term in query.weights if term not in terms_of(f"{key_column} {key}")]

    def column_fit(column: str) -> float:
        near = query.likeness(left, column)
        return sum(query.weights[term] * (term in terms_of(column) or near[term] ** 2) for term in left)

    inside = sum(
        span.probability
        for span in read.spans
        if cell.piece.start <= row.start + span.start and row.start + span.end <= cell.piece.end + 1
    )
    rivals = [column_fit(each.column) for each in others if each.column != key_column]
    return query.gaps(context_of(row.entry), named) | {
        "coverage": query.coverage(named),
        "key asked": query.share_asked(key),
        "key wholly asked": query.share_asked(key) == 1,
        "pairs": query.pairs_in(key),
        "column asked": query.share_asked(_ASIDE.sub("", cell.column)) if others else 1,
        "column leads": column_fit(cell.column) - max(rivals, default=0),
        "only value": sum(not each.verdict for each in others) <= 1,
        "value asked": query.share_asked(cell.value) == 1,
        "heading asked": 0 if others else query.share_asked(heading_of(row.entry)),
        "read": math.log(inside + 0.02),
        "margin": min(read.strength - read.null, 5),
    }


def described_cells(query: Query, kind: Kind) -> list[Lookup]:
    """The cells that may answer. For a yes/no question, only those that say yes or no."""
    computed = set(terms_of(" ".join(_COMPUTED.findall(query.question))))

    def candidates(row: Row) -> list[Cell]:
        # No one row says which is the largest, unless it is labelled so.
        if computed.difference(terms_of(f"{context_of(row.entry)} {row.text}")):
            return []
        if kind == Kind.YES_NO:
            return [cell for cell in row.cells if cell.verdict]
        short = (
            cell
            for cell in row.cells
            if len(cell.value) <= _LONGEST_VALUE and not _SENTENCES.search(cell.value)
        )
        return [
            cell
            for cell in short
            if not (cell.verdict and row.cells[1:]) and can_answer(query.question, cell.value)
        ]

    rows = list(filter(candidates, _likeliest_rows(query)))
    relevances = query.relevance([(row.entry, row.text) for row in rows])
    snippets = [Snippet(text=row.text, title=row.entry.passage.snippet.title) for row in rows]
    windows = [
        Window(Passage(snippet=each), 0, 0, len(each.text), pieces=[Piece(Role.CELL, 0, len(each.text))])
        for each in snippets
    ]
    is_read = kind != Kind.YES_NO
    reads = extract(query.question, query.terms, windows) if is_read else [Extraction([], 0, 0)] * len(rows)
    return [
        Lookup(
            row,
            cell,
            (not is_read and cell.verdict) or cell.value,
            {"relevance": relevance} | _describe(query, row, cell, read) | _shape(query.question, kind, cell),
        )
        for row, relevance, read in zip(rows, relevances, reads, strict=True)
        for cell in candidates(row)
    ]


def cell_answers(lookups: Sequence[Lookup], scorer: Scorer) -> list[Answer]:
    """The likeliest first. Cells that agree are one answer."""
    probabilities = scorer.probabilities([each.features for each in lookups])
    answers: dict[str, Answer] = {}
    for probability, (row, cell, text, _) in sorted(
        zip(probabilities, lookups, strict=True), key=lambda pair: -pair[0]
    ):
        answer = answers.setdefault(answer_key(text), Answer(text=text))
        answer.confidence = min(answer.confidence + probability, 1)
        # A row that only happens to hold the same value is no evidence.
        if probability >= answer.confidence / 4:
            answer.evidence.append(evidence_of(row.entry, cell.piece.start, cell.piece.end))
        if text == cell.verdict and not answer.beside:
            answer.beside.add(name="row", value=row.text)
    return sorted(answers.values(), key=lambda answer: -answer.confidence)
