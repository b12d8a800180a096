"""Fits the user's corrections to tables and headings that have been renamed since they were made."""

import re
from itertools import product

from askmesh.english.nouns import singular_ending
from askmesh.errors import BadInputError
from askmesh_ingest.english import heading_key, heading_words
from askmesh_ingest.mapping import Mapping, TableMapping
from askmesh_ingest.tables.grouping import shared_name
from askmesh_ingest.tables.model import Table

Headings = dict[str, set[str]]  # By a table's name, the keys of its headings.


def fit_corrections(corrections: Mapping, tables: list[Table]) -> Mapping:
    """The corrections under today's names. An entry that fits nothing stays as it is."""
    fitted = Mapping(aliases=corrections.aliases)
    for name, entry in corrections.tables.items():
        table = _table_today(name, tables)
        if not table:
            fitted.tables[name] = entry
        elif name == table.name or table.name not in corrections.tables:
            fitted.tables[table.name] = _respelt(entry, table, tables)
    for key, worded in corrections.types.items():
        fitted.types[table.name if (table := _table_today(key, tables)) else key] = worded
    for key, relation in corrections.relations.items():
        fitted.relations[_relation_today(key, tables)] = relation
    for name, defined in corrections.definitions.items():
        table = _table_today(defined.of, tables)
        fitted.definitions[name] = defined.model_copy(update={"of": table.name}) if table else defined
    return fitted


def keep_ignoring(corrections: Mapping, tables: list[Table], before: Headings | None) -> list[str]:
    """Leave out each ignored column wherever its table's rows now are, and return notes on the guesses.

    `before` has the tables of the last import, or is None if the corrections are newer than that. A table
    that is found to need an `ignore` of its own gets it in `corrections`.
    """
    notes = []
    for name, entry in list(corrections.tables.items()):
        heirs = [table for table in tables if _descends_from(table, name)]
        known = {
            key for each, keys in (before or {}).items() if _family(each) == _family(name) for key in keys
        }
        for table, heading in product(tables, entry.ignore or ()):
            if before is None and table.name != name and table.name in corrections.tables:
                continue
            keys = {heading_key(column.heading) for column in table.columns}
            # A new table with much the same headings may be that one, renamed or copied.
            is_alike = before is not None and table.name not in before and 2 * len(keys & known) > len(known)
            if table not in heirs and not is_alike and (heirs or before is None):
                continue
            found = [
                column
                for column in table.columns
                if _is_spelling(column.heading, heading)
                or (is_alike and table not in heirs and f" {_core(heading)} " in f" {_core(column.heading)} ")
            ]
            for column in found:
                column.is_left_out = True
            if table in heirs or (is_alike and not heirs and not found):
                _check_not_renamed(table, heading, known)
            elif found and found[0].heading not in (ignored := _ignored_in(corrections, table)):
                ignored += [column.heading for column in found]
                notes.append(f"{table.name}.{found[0].heading} is ignored, as {name}.{heading} was.")
    return notes


def _ignored_in(corrections: Mapping, table: Table) -> list[str]:
    entry = corrections.tables.setdefault(table.name, TableMapping())
    entry.ignore = entry.ignore or []
    return entry.ignore


def _descends_from(table: Table, name: str) -> bool:
    return _family(name) in map(_family, [table.name, table.title, *table.other_names])


def _check_not_renamed(table: Table, ignored: str, known: set[str]) -> None:
    """Stop if a file lacks an ignored column, and has one that is new."""
    left_out = {heading_key(column.heading) for column in table.columns if column.is_left_out}
    for piece in table.pieces if known else ():
        new = [heading for heading in piece.cells if heading_key(heading) not in known | left_out]
        if new and not any(_is_spelling(heading, ignored) for heading in piece.cells):
            raise BadInputError(
                f'The mapping ignores "{ignored}", which a file of {table.name} lacks. Its new column '
                f'"{new[0]}" may be the same. Import it with a --mapping that says what to ignore.'
            )


def _family(name: str) -> str:
    return singular_ending(heading_words(shared_name(name.rpartition("/")[2]) or name))


def _table_today(name: str, tables: list[Table]) -> Table | None:
    """A table takes a shorter name when another year's file joins it, and a longer one if that leaves."""
    found = [table for table in tables if table.name == name]
    found = found or [table for table in tables if name.rpartition("/")[2] in table.other_names]
    found = found or [table for table in tables if _family(table.title) == _family(name)]
    return found[0] if len(found) == 1 else None


def _core(heading: str) -> str:
    """Its words in the singular, without a unit in brackets."""
    return singular_ending(heading_words(re.sub(r"(?<=\S)\s*[(\[].*[)\]]$", "", heading)))


def _is_spelling(heading: str, other: str) -> bool:
    return _core(heading).replace(" ", "") == _core(other).replace(" ", "")


def _heading_today(heading: str, table: Table) -> str:
    headings = [column.heading for column in table.columns]
    if not heading or heading in headings:
        return heading
    return next((each for each in headings if _is_spelling(each, heading)), heading)


def _respelt(entry: TableMapping, table: Table, tables: list[Table]) -> TableMapping:
    def today(headings: list[str] | None) -> list[str] | None:
        return headings and [_heading_today(heading, table) for heading in headings]

    return TableMapping(
        key=entry.key and _heading_today(entry.key, table),
        name=today(entry.name),
        aliases=today(entry.aliases),
        ignore=today(entry.ignore),
        lists=today(entry.lists),
        references={
            _heading_today(heading, table): target.name
            if name and (target := _table_today(name, tables))
            else name
            for heading, name in entry.references.items()
        },
    )


def _relation_today(key: str, tables: list[Table]) -> str:
    """A table's name and a heading may each hold a dot."""
    for dot in re.finditer(r"\.", key):
        if table := _table_today(key[: dot.start()], tables):
            heading = _heading_today(key[dot.end() :], table)
            if any(column.heading == heading for column in table.columns):
                return f"{table.name}.{heading}"
    return key
