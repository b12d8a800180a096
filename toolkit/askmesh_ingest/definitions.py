"""Checks the user's definitions against a built graph, and computes the columns that they stand for."""

from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from askmesh.backends.elements import Kind
from askmesh.backends.from_sql import Cause, SqlNotConvertedError, expression_from_sql
from askmesh.backends.from_sql.names import Names, name_key
from askmesh.backends.local.backend import LocalBackend
from askmesh.backends.local.database import Database
from askmesh.backends.local.definitions import save_definitions
from askmesh.backends.sql import run_query
from askmesh.catalog.checking import check, check_definition
from askmesh.catalog.schema import Definition, Relation, StoredValue, ValueKind
from askmesh.catalog.tables import ROW, ROWS_FILE, StoredTable, StoredTables
from askmesh.errors import BadInputError
from askmesh.query import nodes as n
from askmesh.query.scopes import branches, paths
from askmesh_ingest.account import Account
from askmesh_ingest.corrections import check_names
from askmesh_ingest.english import heading_words
from askmesh_ingest.mapping import DefinitionMapping
from askmesh_ingest.tables.computed import Computed

_PLACE = ""  # The id of a relation from each row to its place. No other has an empty id.


class Definitions:
    """If it is strict, a definition that does not fit the data is an error, and otherwise a note."""

    def __init__(self, folder: Path, entries: dict[str, DefinitionMapping], is_strict: bool) -> None:
        self._folder, self._entries = folder, entries
        self._tables = {table.name: table for table in StoredTables.load(folder).tables if not table.is_graph}
        self._fitting: dict[str, Definition] = {}
        self._catalog = replace(LocalBackend(folder).catalog, definitions=self._fitting)
        self.computed: list[Computed] = []
        self._faults = self._define(Database(folder / ROWS_FILE))
        if is_strict and self._faults:
            name, fault = next(iter(self._faults.items()))
            raise BadInputError(f"The mapping's [definitions.{name}] does not fit. {fault}")

    def save(self, account: Account) -> None:
        save_definitions(self._folder, self._fitting.values())
        for name, entry in self._entries.items():
            if name in self._fitting:
                account.definitions.append(f"{name}, of {entry.of}: {entry.sql}")
            else:
                account.notes.append(
                    f"The definition {name} no longer fits, and is not used. {self._faults[name]}"
                )

    def _define(self, database: Database) -> dict[str, str]:
        """Take them in any order that lets one use another. Return the faults of the rest, causes first."""
        errors: dict[str, BadInputError] = {}
        while len(self._fitting) + len(errors) < len(self._entries):
            errors, fitted = {}, len(self._fitting)
            for name in (name for name in self._entries if name not in self._fitting):
                try:
                    self._add(name, database)
                except BadInputError as error:
                    errors[name] = error
                    self._fitting.pop(name, None)
            if len(self._fitting) > fitted:
                errors = {}
        unfit = {name_key(name): name for name in errors}
        waiting = {
            name: f"It uses {used}, which does not fit, or is defined by way of itself. Correct that."
            for name, error in errors.items()
            if isinstance(error, SqlNotConvertedError)
            and error.cause is Cause.UNKNOWN_COLUMN
            and (used := unfit.get(name_key(error.where.rpartition(".")[2])))
        }
        return {name: str(error) for name, error in errors.items() if name not in waiting} | waiting

    def _add(self, name: str, database: Database) -> None:
        entry = self._entries[name]
        check_names("table", [entry.of], self._tables)
        table = self._tables[entry.of]
        taken = [column.heading for column in table.columns]
        taken += [other for other, each in self._fitting.items() if each.owner == table.type]
        if not name.strip() or name_key(name) in map(name_key, taken):
            raise BadInputError(f'{table.name} has a "{name}" already. Give the definition another name.')
        body = expression_from_sql(entry.sql, table.name, self._catalog)
        label, synonyms = entry.label or heading_words(name), tuple(entry.synonyms or ())
        definition = Definition(name, label, table.type, body, synonyms)
        check_definition(definition, self._catalog)
        self._fitting[name] = definition
        if column := self._column(n.Defined(n.Term(name)), table, database):
            self.computed.append(Computed(table.name, name, label, synonyms, *column))

    def _column(self, use: n.Defined, table: StoredTable, database: Database) -> tuple[Kind, pa.Array] | None:
        """What it comes to in each row, if the sums and counts that a question takes of that are right."""
        names = Names(self._catalog)
        body = names.body(use)
        while isinstance(body, n.Defined) and not body.path:
            body = names.body(body)
        source = n.Members(n.Term(table.type))
        if isinstance(body, n.Figure) and body.aggregate is n.Aggregate.SUM:
            select = n.Select(source, (body.of,), body.where)
        elif names.holds_figure(use):
            return None
        elif names.is_condition(use):
            passing = self._cells(n.Select(source, (), use), table, database)
            return Kind.BOOLEAN, pa.array(
                ["false" if row is None else "true" for row in passing], pa.string()
            )
        else:
            select = n.Select(source, (use,))
        checked = check(select, self._catalog)
        assert isinstance(checked.unfolded, n.Select)
        steps = (each for each in checked.unfolded.walk() if isinstance(each, n.Step))
        stored = (self._catalog.relations[each.relation.id].value for each in steps)
        # A column has one value for each row, and no currency that would keep dollars from euros.
        if branches(paths(checked.unfolded.columns)) or any(each and each.currency for each in stored):
            return None
        [value], [unfolded], kind = select.columns, checked.unfolded.columns, checked.types[0].kind
        if isinstance(unfolded, n.Column) and isinstance(value, n.Value):
            # It would come as its source wrote it, which may be another file's way of writing.
            if kind is ValueKind.NUMBER:
                value = n.Arithmetic(n.Operation.PLUS, value, n.Number(0))
            elif checked.types[0].has_clock:
                return None
            elif kind is ValueKind.DATE and not checked.types[0].is_years:
                value = n.Period(n.TimeUnit.DAY, value)
        rows = self._cells(replace(select, columns=(value,)), table, database)
        return _typed([(row and row[0]) or None for row in rows], kind)

    def _cells(self, select: n.Select, table: StoredTable, database: Database) -> list[list[str] | None]:
        """The cells that it gives for each row of the table, in their order."""
        place = Relation(_PLACE, "place", table.type, ValueKind.NUMBER, StoredValue(ROW, "BIGINT"))
        catalog = replace(self._catalog, relations={**self._catalog.relations, _PLACE: place})
        select = replace(select, columns=(n.Column((n.Step(n.Term(_PLACE)),)), *select.columns))
        found: list[list[str] | None] = [None] * table.rows
        for row in run_query(database.execute, select, catalog, {}).rows:
            found[int(row.cells[0]) - 1] = list(row.cells[1:])
        return found


def _typed(texts: list[str | None], kind: ValueKind) -> tuple[Kind, pa.Array] | None:
    """The texts as the graph will read them. A weekday or a quarter is shown as a word, so it is text."""
    array = pa.array(texts, pa.string())
    if array.null_count == len(array):
        return None
    if kind is ValueKind.NUMBER and _all_match(array, r"^-?[\d.]+(e[-+]?\d+)?$"):
        # 1.234 could be read as 1234 in a file of decimal commas, but 1.2340 cannot.
        return Kind.NUMBER, pc.replace_substring_regex(array, r"(\.\d{3})$", r"\10")
    if kind in (ValueKind.DATE, ValueKind.TIME) and _all_match(array, r"^[\d :-]+$"):
        return Kind.DATE, array
    return Kind.BOOLEAN if kind is ValueKind.BOOLEAN else Kind.TEXT, array


def _all_match(texts: pa.Array, pattern: str) -> bool:
    return bool(pc.all(pc.match_substring_regex(texts, pattern)).as_py())
