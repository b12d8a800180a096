"""Imported tables, with what is needed to write questions about them and to check those."""

from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from pathlib import Path

from askmesh.backends.local.backend import LocalBackend
from askmesh.backends.local.graph import LocalGraph
from askmesh.errors import NoDataError
from askmesh.home import Home
from askmesh.query import nodes as n
from askmesh_ingest.account import graph_folder
from askmesh_ingest.sources import add_sources
from askmesh_linker.tables import TableLinker
from askmesh_ranker.tables.literals import Literal, read_literals
from askmesh_ranker.tables.schema import Field, Kind, Schema
from askmesh_teach.corpora.tables.notation import Dropped, WrittenFile
from askmesh_teach.corpora.tables.population import make_home

_SAMPLED_ROWS = 80


@dataclass
class DataSet:
    home: Path
    written: WrittenFile | None = None
    _cells: dict[Field, list[str]] = field(default_factory=dict)

    @classmethod
    def of_written(cls, written: WrittenFile, homes: Path) -> "DataSet":
        home = (homes / written.name).absolute()
        make_home(written, home)
        return cls(home, written)

    @classmethod
    def of_database(cls, file: Path, homes: Path, name: str = "") -> "DataSet":
        """Imports it, unless that has been done."""
        home = Home(folder := (homes / (name or file.name)).absolute())
        try:
            graph_folder(home.current())
        except NoDataError:
            with home.draft() as draft:
                add_sources(draft, [file])
        return cls(folder)

    @classmethod
    def of_graph(cls, graph: LocalGraph) -> "DataSet":
        """Of data that is open already, and may be in no home yet."""
        data = cls(Path())
        data._graph = graph
        return data

    @cached_property
    def _graph(self) -> LocalGraph:
        return LocalGraph(graph_folder(Home(self.home).current()))

    @property
    def backend(self) -> LocalBackend:
        return self._graph.backend

    @cached_property
    def schema(self) -> Schema:
        return Schema(self.backend.catalog)

    @cached_property
    def _linker(self) -> TableLinker:
        return TableLinker(self._graph)

    def literals(self, question: str, today: date) -> list[Literal]:
        return read_literals(question, self._linker.link(question, today), self.schema)

    @cached_property
    def named(self) -> dict[str, Field]:
        """Each field by its id, and by the names that the source gave its table and its column."""
        named = dict(self.schema.fields)
        for key, columns in self.schema.columns.items():
            # Where rows share their names, the table's own name is the class of those names.
            table = self.backend.catalog.classes[key].table
            if not table.query:
                named[table.name] = self.schema.tables[key]
                named |= {f"{table.name}.{c.relation.heading}": c for c in columns if c.relation}
        return {name.lower(): each for name, each in named.items()} | named

    def field_named(self, name: str) -> Field:
        if found := self.named.get(name) or self.named.get(name.lower()):
            return found
        raise Dropped("no such table or column", name)

    @cached_property
    def other_names(self) -> dict[Field, tuple[str, ...]]:
        names = {}
        for table in self.written.tables.values() if self.written else ():
            names[table.name] = table.other_names
            names |= {f"{table.name}.{column.heading}": column.other_names for column in table.columns}
        return {self.named[name]: others for name, others in names.items() if name in self.named}

    @cached_property
    def _holds(self) -> dict[Field, str]:
        """What each column is declared to hold."""
        tables = self.written.tables.values() if self.written else ()
        declared = {f"{table.name}.{each.heading}": each.holds for table in tables for each in table.columns}
        return {self.named[name]: holds for name, holds in declared.items() if name in self.named}

    def kind(self, of: Field) -> Kind:
        """The importer leaves years as numbers unless their heading says what they are."""
        return Kind.YEAR if of.kind is Kind.NUMBER and self._holds.get(of, "").startswith("year") else of.kind

    def holds_kinds(self, column: Field) -> bool:
        """Whether its values are listed words, such as "van", and not invented names."""
        holds = self._holds.get(column, "")
        return holds.startswith("=") and "<" not in holds

    def known_by(self, table: Field) -> Field:
        """The table itself, or the column that names its rows if the importer did not take it for that."""
        names = (
            each for each in self.schema.columns[table.id] if self._holds.get(each, "").startswith("name")
        )
        return next((each for each in names if not each.is_name), table)

    def cells(self, of: Field) -> list[str]:
        """Some of a column's values, or of the names of a table's rows."""
        if of not in self._cells:
            path = (n.Step(n.Term(of.id), as_value=of.kind is Kind.REFERENCE),) if of.relation else ()
            query = n.Select(n.Members(n.Term(of.table)), (n.Column(path),))
            rows = self.backend.run(query, limit=_SAMPLED_ROWS).rows
            self._cells[of] = [row.cells[0] for row in rows if row.cells[0].strip()]
        if not self._cells[of]:
            raise Dropped("the column is empty", of.id)
        return self._cells[of]
