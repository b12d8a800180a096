"""Runs query trees, and writes the best of them out as the ranker's reply."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from askmesh.backends.base import Backend, Page, Row, Thing
from askmesh.catalog.checking import thing_ids
from askmesh.errors import BadInputError
from askmesh.limits import MOST_COUNTED
from askmesh.query.english import in_english
from askmesh.query.nodes import Query
from askmesh.query.wire import to_message
from askmesh.rows import add_row, column_of
from askmesh.serving.logs import log
from askmesh.v1.common_pb2 import Answer, Refusal
from askmesh.v1.memory_ranker_pb2 import RankResponse
from askmesh_ranker.readings import with_marks
from askmesh_ranker.tables.evidence import Evidence
from askmesh_ranker.tables.namesakes import Mark, Namesakes

_RUNNERS_UP_PER_READING = 5


@dataclass
class Tried:
    """A reading that has been run."""

    query: Query  # Resolved.
    page: Page
    probability: float
    unused: Sequence[str] = ()


def try_reading(backend: Backend, query: Query, limit: int) -> tuple[Query, Page]:
    """The resolved query and its first rows. Raises BadInputError if it cannot be run."""
    resolved = backend.resolve(query)
    return resolved, backend.run(resolved, limit=limit)


def answer_rows(page: Page) -> list[Row]:
    """A row whose cells are all missing is no answer."""
    return [row for row in page.rows if any(cell.strip() for cell in row.cells)]


def write_reply(
    backend: Backend, readings: Sequence[Tried], refusal: Refusal | None, limit: int
) -> RankResponse:
    """Unless there is a refusal, the first reading is the reply. It costs at most one more statement."""
    if not readings:
        nothing = Refusal(reason=Refusal.REASON_NO_SUCH_FACT, message="No query fits the question.")
        return RankResponse(refusal=refusal or nothing)
    rows = [answer_rows(each.page) for each in readings]
    if refusal is None and not rows[0]:
        message = f"The data has no answer for: {in_english(readings[0].query)}."
        refusal = Refusal(reason=Refusal.REASON_NO_SUCH_FACT, message=message)
    reply = RankResponse(refusal=refusal)
    listed = _add_answers(reply, readings, rows, limit)
    if refusal is None:
        reply.columns.extend(map(column_of, readings[0].page.columns))
        reply.confidence = min(readings[0].probability, 1)

    ids = [thing_ids(each.query) for each in readings]
    named = backend.things([key for own in ids for key in own]) if any(ids) else {}
    marks = _add_evidence(backend, readings[0], listed, list(named.values()))
    for number, tried in enumerate(readings):
        own = {key: marks[named[key]] for key in ids[number] if named[key] in marks}
        _add_marks(listed[number], marks, {named[key]: mark for key, mark in own.items()})
        total = tried.page.total - (len(tried.page.rows) - len(rows[number]))
        reply.readings.add(
            query=to_message(tried.query),
            words=in_english(with_marks(tried.query, own)),
            sql=backend.sql(tried.query),
            probability=tried.probability,
            total=min(total, MOST_COUNTED),
            truncated=len(listed[number]) < total and not _is_all_given(reply, rows[number], total, number),
            unused=tried.unused,
        )
    return reply


_Listed = list[tuple[Row, Answer]]


def _add_answers(
    reply: RankResponse, readings: Sequence[Tried], rows: Sequence[Sequence[Row]], limit: int
) -> list[_Listed]:
    """Returns those of each reading."""
    has_reply = not reply.HasField("refusal")
    selected = [(0, row) for row in rows[0]] if has_reply else []
    given = {row.cells for _, row in selected}
    others = []
    for number in range(has_reply, len(readings)):
        # Namesakes are all part of a reply, but as a runner-up a text that is already there offers nothing.
        for row in rows[number][:_RUNNERS_UP_PER_READING]:
            if row.cells not in given:
                given.add(row.cells)
                others.append((number, row))
    # A runner-up is as likely as all the readings that give it, but no likelier than the reply.
    surest = min(readings[0].probability, 1) if has_reply else 1
    gives = [
        (tried.probability, {row.cells for row in own}) for tried, own in zip(readings, rows, strict=True)
    ]
    likelihood = {row.cells: sum(p for p, cells in gives if row.cells in cells) for _, row in others}
    others.sort(key=lambda each: -likelihood[each[1].cells])
    listed: list[_Listed] = [[] for _ in readings]
    for place, (number, row) in enumerate([*selected, *others][:limit]):
        confidence = min(likelihood.get(row.cells, 1), surest)
        answer = add_row(reply, row, confidence, is_selected=place < len(selected))
        answer.reading = number
        if row.covered is not None:
            answer.coverage.rows, answer.coverage.sample = min(row.covered, MOST_COUNTED), row.covered > 0
        listed[number].append((row, answer))
    return listed


def _is_all_given(reply: RankResponse, rows: Sequence[Row], total: int, number: int) -> bool:
    """Whether all the answers of a runner-up are in the reply, if only under other readings."""
    if len(rows) < total or (number == 0 and not reply.HasField("refusal")):
        return False
    given = {tuple(answer.cells) for answer in reply.answers}
    return all(row.cells in given for row in rows)


def _add_evidence(
    backend: Backend, best: Tried, listed: Sequence[_Listed], named: list[Thing]
) -> dict[Thing, Mark]:
    """Gives the best reading's answers their facts. Returns the marks of namesakes, which come with them."""
    rows = [row for row, _ in listed[0]]
    evidence = Evidence(backend, best.query, rows)
    namesakes = Namesakes(backend, [*named, *_things_to_tell_apart(rows)])
    samples = [*namesakes.samples, *evidence.samples]
    try:
        found = backend.sample(samples) if samples else []
    except BadInputError:
        # The answers stand, even if the statement for their facts is too large or needs too much memory.
        log("ranker", "no evidence")
        found = [[] for _ in samples]
    evidence.write(found[len(namesakes.samples) :], [answer for _, answer in listed[0]])
    return namesakes.marks(found[: len(namesakes.samples)])


def _things_to_tell_apart(rows: Sequence[Row]) -> list[Thing]:
    """Those that are shown, and those that the rows are about, if all of them have one name."""
    things = []
    for place, values in enumerate(zip(*(row.values for row in rows), strict=True)):
        own = [value for value in values if isinstance(value, Thing)]
        if place < len(rows[0].cells) or len({thing.name.casefold() for thing in own}) == 1:
            things += own
    return things


def _add_marks(listed: _Listed, marks: Mapping[Thing, Mark], named: Mapping[Thing, Mark]) -> None:
    """`named` has the marks of the things that the reading names."""
    # If it names several of one name, each answer has the mark of its own.
    names = Counter(thing.name.casefold() for thing in named)
    of_all = [mark for thing, mark in named.items() if names[thing.name.casefold()] == 1]
    for row, answer in listed if marks else ():
        own = [marks[value] for value in row.values if isinstance(value, Thing) and value in marks]
        for name, value in dict.fromkeys([*own, *of_all]):
            if value not in row.cells and (name, value) not in row.beside:
                answer.beside.add(name=name, value=value)
