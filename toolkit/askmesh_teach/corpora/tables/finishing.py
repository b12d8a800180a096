"""Types a draft out, ties its program to the linker's literals, and checks that the grammar allows it."""

import re
from collections.abc import Sequence

from askmesh.english.words import name_key
from askmesh_ranker.tables.grammar.choices import DeadEndError, Keyword
from askmesh_ranker.tables.literals import Literal
from askmesh_ranker.tables.program import Named, Program, Said, follow, parse_program, write_program
from askmesh_ranker.tables.schema import Kind
from askmesh_teach.corpora.tables.data_set import DataSet
from askmesh_teach.corpora.tables.drafts import FIRST_SLOT, Draft, Fill
from askmesh_teach.corpora.tables.example import TableExample
from askmesh_teach.corpora.tables.notation import Dropped

Spans = list[tuple[int, int]]
_NUMBERED = re.compile(r"\$(\d+)")
_SEGMENTS = (Keyword.ALSO, Keyword.WITHOUT, Keyword.ONLY)
_COMBINATIONS = (Keyword.UNION, Keyword.INTERSECT, Keyword.EXCEPT)
# The place of each clause in a query.
_PLACES = {Keyword.SHOW: 0, Keyword.UNIQUE: 1, Keyword.WHERE: 2, Keyword.SORT: 4, Keyword.BY: 5}
_PLACES |= dict.fromkeys(_SEGMENTS, 3) | dict.fromkeys(_COMBINATIONS, 6)


def typed_out(draft: Draft) -> tuple[str, dict[int, Said], Spans]:
    """The question, where each fill's literal stands in it, and the stretches to blame."""
    question, literals, blamed, start = "", {}, [], 0
    for character in re.sub(r" (?=[,?:;]|\.(?!\w)|'s\b)", "", " ".join(draft.text.split())):
        if character == "[":
            start = len(question)
        elif character == "]":
            blamed.append((start, len(question)))
        elif 0 <= (place := ord(character) - FIRST_SLOT) < len(draft.fills):
            before, literal, after = re.split("[«»]", draft.fills[place].phrase)
            literals[place] = Said(len(question + before), len(question + before + literal))
            question += before + literal + after
        else:
            question += character
    return question, literals, blamed


def finished(draft: Draft, data: DataSet) -> TableExample:
    question, places, blamed = typed_out(draft)
    example = TableExample(home=data.home, question=question, today=draft.today, hidden=draft.hidden)
    if not draft.program:
        if not blamed:
            raise Dropped("an unknown line blames no words", question)
        return example.model_copy(update={"blamed": tuple(blamed)})
    literals, tests = data.literals(question, draft.today), {}
    for place, said in places.items():
        fill, found = draft.fills[place], _literal_of(draft.fills[place], said, literals)
        tests[place + 1] = f"@{found.start}:{found.end} {fill.value} {fill.operator * bool(fill.value)}"
    used = {int(number) for number in _NUMBERED.findall(draft.program)}
    unused = [number for number in tests if number not in used]
    if used - tests.keys() or not all(draft.fills[number - 1].value for number in unused):
        raise Dropped("the program's numbers do not match the placeholders", question)
    try:
        text = _NUMBERED.sub(lambda number: tests[int(number[1])], draft.program)
        wheres = [parse_program(f"where {tests[number]}") for number in unused]
        ordered = _in_order(parse_program(text, question), wheres)
        program = tuple(
            each._replace(id=data.field_named(each.id).id) if isinstance(each, Named) else each
            for each in ordered
        )
        built, _ = follow(program, data.schema, literals, draft.today)
    except DeadEndError as error:
        raise Dropped("the grammar does not allow the program", f"{error}: {question}") from error
    if built.unknown:
        raise Dropped("the linker misses a value", f"{built.unknown[0].text}: {question}")
    return example.model_copy(update={"program": write_program(program)})


def _literal_of(fill: Fill, said: Said, literals: Sequence[Literal]) -> Literal:
    """A literal that is only a part of what was meant would teach a wrong reading."""
    whole = [each for each in literals if each.start <= said.start and said.end <= each.end]
    if field := fill.stored_in:
        sort = "value"
        near = (each for each in literals if each.overlaps(*said))
        tables = (field.table, f"{field.table}.") if field.kind is Kind.TABLE else ()
        holding = [e for e in near if field.id in e.stored or any(k.startswith(tables) for k in e.stored)]
        found = [each for each in holding if each in whole or _bare(each.text) == _bare(fill.literal)]
    elif fill.time_of:
        sort, found = "time", [each for each in whole if each.dates or each.parts]
    elif fill.operator in ("contains", "starts", "ends", "lacks"):
        sort, found = "piece of text", [each for each in whole if each.text.lower() == fill.literal.lower()]
    else:
        # A currency's sign may be left out.
        ends = (each for each in literals if each.start <= said.start + 1 and said.end <= each.end)
        sort, found = "number", [e for e in ends if e.overlaps(*said) and (e.number or e.years or e.stored)]
    if not found:
        raise Dropped(f"the linker misses a {sort}", fill.phrase)
    return min(found, key=lambda each: abs(each.start - said.start) + abs(each.end - said.end))


def _bare(name: str) -> str:
    """The linker may leave out an article, or marks at the ends."""
    return name_key(name).removeprefix("the ")


def _in_order(program: Program, wheres: list[Program]) -> Program:
    """Adds the tests, and puts the main query's in the order of their literals, with the others last."""
    clauses: list[tuple[int, list[Keyword | Named | Said]]] = [(0, [])]
    depth = 0
    for token in program:
        place = _PLACES.get(token) if isinstance(token, Keyword) and not depth else None
        last = clauses[-1][0]
        # A segment has tests of its own, and a second query has all its own clauses.
        if place is not None and last != _PLACES[Keyword.UNION] and (token, last) != (Keyword.WHERE, 3):
            clauses.append((place, []))
        clauses[-1][1].append(token)
        depth += (token is Keyword.SUB) - (token is Keyword.END)
    clauses += [(_PLACES[Keyword.WHERE], list(where)) for where in wheres]

    def order(clause: tuple[int, list[Keyword | Named | Said]]) -> tuple[int, float]:
        place, tokens = clause
        starts = [each.start for each in tokens if isinstance(each, Said)]
        return place, min(starts, default=float("inf")) if place == _PLACES[Keyword.WHERE] else 0

    return tuple(token for _, tokens in sorted(clauses, key=order) for token in tokens)
