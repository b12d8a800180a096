"""Questions to any tables, worded from their labels by the frames of frames.txt."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from askmesh.english.nouns import plural
from askmesh_ranker.tables.grammar.values import DATES, DAYS
from askmesh_ranker.tables.schema import Field, Kind
from askmesh_teach.corpora.generated.choosing import Chooser, DeadEnd
from askmesh_teach.corpora.generated.wordlists import weighted_lines
from askmesh_teach.corpora.tables.data_set import DataSet
from askmesh_teach.corpora.tables.expansion import Corpus, expand
from askmesh_teach.corpora.tables.notation import Line
from askmesh_teach.corpora.tables.wordings import chosen

_FRAMES = Path(__file__).parent / "frames.txt"
_VARIABLE = re.compile(r"<((?:[PC]\.)?[A-Za-z])(s?)>")
_PLACEHOLDER = re.compile(r"(\$?)\{([^{}]+)\}")
_TESTS = re.compile("<if(!?)>")


def _is_code(field: Field) -> bool:
    return field.is_key or field.labels[0].rpartition(" ")[2] == "id"


def _is_shared(field: Field, rows: int) -> bool:
    known = field.statistics
    return (
        field.kind is Kind.TEXT
        and not field.is_name
        and known is not None
        and 1 < known.distinct < 0.8 * rows
    )


# Whether a column of a table with so many rows may stand for each variable.
_FITS: dict[str, Callable[[Field, int], bool]] = {
    "abc": lambda field, _: not field.is_name,
    "nm": lambda field, _: field.kind is Kind.NUMBER and not field.truth,
    "gh": lambda field, rows: _is_shared(field, rows) and not field.truth,
    "x": lambda field, _: field.kind is Kind.TEXT and not field.truth,
    "de": lambda field, _: field.kind in DAYS,
    "y": lambda field, _: field.kind in DATES,
    "f": lambda field, _: field.truth is not None,
    "o": lambda field, _: field.relation is not None and not field.relation.is_total,
}


def generated_corpus(databases: Iterable[Path], work: Path, lines_each: int = 105) -> Corpus:
    """Each database is imported under `work/homes`, unless it is there already."""
    chooser, lines = Chooser(0), []
    for file in databases:
        data = DataSet.of_database(file, work / "homes")
        lines.append((data, generated_lines(data, lines_each, chooser)))
    return expand(lines, variants=1, spoilt=0.17, chooser=chooser)


def generated_lines(data: DataSet, wanted: int, chooser: Chooser) -> list[Line]:
    tables = [
        table for key, table in data.schema.tables.items() if data.backend.catalog.classes[key].size > 1
    ]
    lines: list[Line] = []
    for _ in range(20 * wanted * bool(tables)):
        # Few tables have dates or flags, so a frame gets several tries.
        frame = chooser.pick(weighted_lines(_FRAMES, "question"))
        for table in chooser.sample(tables, min(len(tables), 4)):
            with suppress(DeadEnd):
                lines.append(_Composer(data, table, chooser).line(frame))
                break
        if len(lines) == wanted:
            break
    return lines


class _Composer:
    def __init__(self, data: DataSet, table: Field, chooser: Chooser) -> None:
        self._data, self._table, self._chooser = data, table, chooser
        self._used: set[Field] = set()
        self._placeholders: list[str] = []

    def line(self, frame: str) -> Line:
        question, program = self._filled(frame)
        tests: list[tuple[str, str]] = []
        if found := _TESTS.search(question):
            count = self._chooser.weighted({0: 0 if found[1] else 3, 1: 5, 2: 2, 3: 0.5})
            tests = [self._test() for _ in range(count)]
        words = self._chooser.pick((" and ", " and ", " ", ", ")).join(words for words, _ in tests)
        question, program = (
            _TESTS.sub(lambda _: words, question),
            program.replace("<if>", " ".join(p for _, p in tests)),
        )
        # Only now is the order of the placeholders known.
        numbers = {key: place for place, key in enumerate(re.findall(r"\{(\d+)\}", question), 1)}
        question = re.sub(r"\{(\d+)\}", lambda key: f"{{{self._placeholders[int(key[1])]}}}", question)
        question = re.sub(r"\ba (?=[aeio])", "an ", question)
        return Line(0, question, re.sub(r"\$(\d+)", lambda key: f"${numbers[key[1]]}", program))

    def _test(self) -> tuple[str, str]:
        for _ in range(10):
            with suppress(DeadEnd):
                return self._filled(self._chooser.pick(weighted_lines(_FRAMES, "test")))
        raise DeadEnd

    def _filled(self, frame: str) -> tuple[str, str]:
        """The question and the program, in both of which a placeholder is its place in `_placeholders`."""
        question, _, program = chosen(frame, self._chooser).partition("=>")
        bound: dict[str, Field] = {}
        for name, _ in _VARIABLE.findall(question + program):
            self._bind(name, bound)
        self._used |= set(bound.values())
        numbered: list[int] = []

        def with_ids(text: str) -> str:
            return _VARIABLE.sub(lambda variable: f"`{bound[variable[1]].id}`", text)

        def set_aside(placeholder: re.Match[str]) -> str:
            numbered.extend([len(self._placeholders)] * len(placeholder[1]))
            self._placeholders.append(with_ids(placeholder[2]))
            return f"{{{len(self._placeholders) - 1}}}"

        def worded(variable: re.Match[str]) -> str:
            label = re.sub(r"^(is|if) |[^\w %]", "", bound[variable[1]].labels[0])
            return plural(label) if variable[2] else label

        question = _VARIABLE.sub(worded, _PLACEHOLDER.sub(set_aside, question))
        program = re.sub(r"\$(\d)", lambda place: f"${numbered[int(place[1]) - 1]}", with_ids(program))
        return question.strip(), program.strip()

    def _bind(self, name: str, bound: dict[str, Field]) -> Field:
        if name not in bound:
            owner, _, letter = name.rpartition(".")
            table = self._bind(owner, bound) if owner else self._table
            options = self._tables(name) if name.isupper() else self._columns(table, letter)
            bound[name] = self._chooser.pick([e for e in options if e is table or e not in bound.values()])
        return bound[name]

    def _tables(self, letter: str) -> list[Field]:
        schema, own = self._data.schema, self._table
        if letter in "TN":
            return [own] * (letter == "T" or self._has_names(own))
        hops = schema.hops[own.id]
        # With two references between the tables, a frame would not say which it means.
        single = [hop for hop in hops if hop.end != own.id and sum(each.end == hop.end for each in hops) == 1]
        ends = [schema.tables[hop.end] for hop in single if hop.step.backward == (letter == "C")]
        return [each for each in ends if letter == "C" or self._has_names(each)]

    def _has_names(self, table: Field) -> bool:
        names = [each for each in self._data.schema.columns[table.id] if each.is_name]
        return bool(names) and all(each.kind is Kind.TEXT and not _is_code(each) for each in names)

    def _columns(self, table: Field, letter: str) -> list[Field]:
        fits = next(fits for letters, fits in _FITS.items() if letter in letters)
        rows = self._data.backend.catalog.classes[table.id].size
        columns = (each for each in self._data.schema.columns[table.id] if each not in self._used)
        plain = (e for e in columns if e.kind is not Kind.REFERENCE and e.statistics)
        return [each for each in plain if fits(each, rows) and not _is_code(each)]
