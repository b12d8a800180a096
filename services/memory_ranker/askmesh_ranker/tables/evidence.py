"""The facts behind a page of answers, read from samples of the rows that gave them."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

from askmesh.backends.base import Backend, Row, Sample, Sampled, Thing
from askmesh.catalog.checking import check
from askmesh.catalog.kinds import is_followed
from askmesh.query import nodes as n
from askmesh.query.scopes import branches
from askmesh.v1.common_pb2 import Answer, Fact, Term
from askmesh_ranker.tables.witnesses import Witnesses, plan_witnesses
from askmesh_ranker.terms import IS_A_TERM

_MOST_SAMPLES = 6
_WITNESSES_IN_ALL = 100  # They are shared among the answers, but each has at least one.
_MOST_WITNESSES = 20  # For one answer.
_MOST_NEIGHBOURS = 5  # For one witness.
_Cells = tuple[Sampled, ...]


class _Statement(NamedTuple):
    subject: Thing
    relation: n.Term | None  # None where the object is the subject's class.
    object: Thing | str
    file: str


class _Link(NamedTuple):
    """A step that a sample's rows took, with the paths to its two ends."""

    subject: n.Path
    relation: n.Term
    object: n.Path


class Evidence:
    """Asks for samples, and then writes their facts into the answers."""

    def __init__(self, backend: Backend, query: n.Query, rows: Sequence[Row]) -> None:
        self._backend, self._rows = backend, rows
        if any(isinstance(node, n.Defined) for node in query.walk(lambda node: isinstance(node, n.Column))):
            query = check(query, backend.catalog).unfolded
        is_no = isinstance(query, n.Exists) and not any(row.values[0] for row in rows)
        is_empty = is_no or (len(rows) == 1 and rows[0].covered == 0 and not getattr(query, "groups", ()))
        self._plans = plan_witnesses(query, is_empty)[:_MOST_SAMPLES] if rows else []
        self._most = max(1, min(_MOST_WITNESSES, _WITNESSES_IN_ALL // max(1, len(rows))))
        self.samples = [self._sample(plan) for plan in self._plans]

    def _links(self, plan: Witnesses) -> list[_Link]:
        links = []
        for path in dict.fromkeys(each[: end + 1] for each in plan.paths for end in range(len(each))):
            step = path[-1]
            if not step.backward:
                links.append(_Link(path[:-1], step.relation, path))
            elif step.many_back or is_followed(step, self._backend.catalog.relations[step.relation.id]):
                links.append(_Link(path, step.relation, path[:-1]))
            else:  # A row that was found by a value may spell it in its own way.
                links.append(_Link(path, step.relation, (*path, n.Step(step.relation, False, step.as_value))))
        return links

    def _sample(self, plan: Witnesses) -> Sample:
        ends = dict.fromkeys(
            [*plan.own, *(end for link in self._links(plan) for end in (link.subject, link.object))]
        )
        query = replace(plan.rows, columns=(*plan.keys.values(), *map(n.Column, ends)))
        each = 1 if plan.is_single else self._most
        if not plan.is_single and not set(branches(plan.paths)) <= set(plan.own):
            is_one_row = n.Column() in plan.keys.values()
            each = (
                min(each, _MOST_NEIGHBOURS) if is_one_row else each * (1 if plan.keys else _MOST_NEIGHBOURS)
            )
        among = [[row.values[place] for place in plan.keys] for row in self._rows]
        return Sample(query, len(plan.keys), each, among)

    def write(self, found: Sequence[Sequence[_Cells]], answers: Sequence[Answer]) -> None:
        """`found` has the rows of each sample, and `answers` one for each of the page's rows."""
        # For each answer: the facts about each of its witnesses.
        chains: list[dict[Hashable, list[list[_Statement]]]] = [{} for _ in answers]
        for plan, sample, sampled in zip(self._plans, self.samples, found, strict=True):
            by_key: dict[tuple[Hashable, ...], list[tuple[Hashable, list[_Statement]]]] = {}
            for key, witness, facts in _witnesses(plan, self._links(plan), sample, sampled):
                by_key.setdefault(key, []).append((witness, facts))
            for row, own in zip(self._rows, chains, strict=True):
                for witness, facts in by_key.get(_key([row.values[place] for place in plan.keys]), ()):
                    if witness in own or len(own) < max(self._most, len(self._plans)):
                        own.setdefault(witness, []).append(facts)
        merged = [[_merged(parts) for parts in own.values()] for own in chains]
        facts_of = _Facts(self._backend, [fact for own in merged for chain in own for fact in chain])
        for answer, own_chains in zip(answers, merged, strict=True):
            for chain in own_chains:
                answer.evidence.add(facts=map(facts_of.message, chain))
            if answer.HasField("coverage"):
                answer.coverage.sample = len(own_chains) < answer.coverage.rows


def _key(values: Sequence[Hashable]) -> tuple[Hashable, ...]:
    """Equal for the values that a query takes as equal."""
    return tuple([each if each is None or isinstance(each, Thing) else _folded(each) for each in values])


def _folded(value: Hashable) -> str:
    is_number = isinstance(value, float | Decimal)
    return f"{value:.12g}" if is_number else str(value).casefold()


def _witnesses(
    plan: Witnesses, links: list[_Link], sample: Sample, sampled: Sequence[_Cells]
) -> Iterator[tuple[tuple[Hashable, ...], Hashable, list[_Statement]]]:
    """For each row of the sample: its key, which witness it is of, and its facts."""
    columns = sample.query.columns
    places = {c.path: place for place, c in enumerate(columns) if isinstance(c, n.Column)}
    placed = [(places[subject], relation, places[end]) for subject, relation, end in links]
    own = [places[path] for path in plan.own]
    for cells in sorted(sampled, key=lambda cells: [_rank(cell.value) for cell in cells[sample.keys :]]):
        facts = [fact for a, relation, b in placed if (fact := _statement(cells[a], relation, cells[b]))]
        if not facts and isinstance(row := cells[own[0]].value, Thing):
            facts = [_Statement(_thing(cells[own[0]]) or row, None, row.of, cells[own[0]].file)]
        if facts:
            key = _key([cell.value for cell in cells[: sample.keys]])
            yield key, tuple([cells[place].value for place in own]), facts


def _rank(value: Hashable) -> tuple[int, str]:
    """A database gives the rows of a sample in any order."""
    text = str(value.identity if isinstance(value, Thing) else value)
    return len(text), text


def _thing(cell: Sampled) -> Thing | None:
    return cell.whole or (cell.value if isinstance(cell.value, Thing) else None)


def _statement(holder: Sampled, relation: n.Term, end: Sampled) -> _Statement | None:
    subject, target = _thing(holder), _thing(end) or end.text
    is_own_details = target == subject and holder.value != end.value
    if subject is None or target == "" or is_own_details:
        return None
    return _Statement(subject, relation, target, holder.file)


def _merged(parts: list[list[_Statement]]) -> list[_Statement]:
    """One witness's facts from several rows, without those that say no more than a name does."""
    facts = list(dict.fromkeys(fact for part in parts[:_MOST_NEIGHBOURS] for fact in part))
    telling = [fact for fact in facts if fact.relation and fact.object != fact.subject.name]
    named = {end for fact in telling for end in (fact.subject, fact.object)}
    return [fact for fact in facts if fact in telling or fact.subject not in named]


class _Facts:
    """Looks up the ids of many things at once, and then hands out messages."""

    def __init__(self, backend: Backend, statements: Sequence[_Statement]) -> None:
        self._backend = backend
        ends = (end for each in statements for end in (each.subject, each.object))
        things = list(dict.fromkeys(end for end in ends if isinstance(end, Thing)))
        terms = backend.terms(things) if things else []
        self._terms = {thing: Term(id=t.id, name=t.name) for thing, t in zip(things, terms, strict=True)}

    def message(self, statement: _Statement) -> Fact:
        subject, relation, target, file = statement
        if isinstance(target, Thing):
            end = self._terms[target]
        elif relation:
            end = Term(id=f"{relation.id}={target}", name=target)
        else:
            end = Term(id=target, name=self._backend.catalog.classes[target].label)
        if not file:
            # What came as a graph has no rows, so only the files that have such facts are known.
            read = n.Column((n.Step(relation),)) if relation else n.Column()
            file = " or ".join(self._backend.sources(n.Select(n.Members(n.Term(subject.of)), (read,))))
        named = Term(id=relation.id, name=relation.name) if relation else IS_A_TERM
        return Fact(subject=self._terms[subject], relation=named, object=end, source=file)
