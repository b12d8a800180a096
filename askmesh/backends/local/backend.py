"""The back end of a data folder: DuckDB runs its trees, and the memory-mapped graph serves the search."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from askmesh.backends.base import Thing
from askmesh.backends.local import moves
from askmesh.backends.local.catalog import build_catalog
from askmesh.backends.local.origins import Origins
from askmesh.backends.local.paths import Paths
from askmesh.backends.local.relations import survey_relations
from askmesh.backends.local.snapshot import Snapshot
from askmesh.backends.local.trees import as_tree
from askmesh.backends.local.values import LocalValues
from askmesh.backends.sql.backend import SqlBackend
from askmesh.catalog.schema import Catalog
from askmesh.catalog.tables import ROWS_FILE, StoredTables
from askmesh.errors import NoDataError
from askmesh.query.nodes import Query, Term

if TYPE_CHECKING:
    from askmesh.backends.local.database import Database


class LocalBackend(SqlBackend):
    def __init__(self, folder: Path, snapshot: Snapshot | None = None) -> None:
        super().__init__("duckdb")
        self._snapshot = snapshot or Snapshot(folder)
        self._folder = folder
        if StoredTables.is_in(folder):
            self._stored = StoredTables.load(folder)
        else:  # Until a command upgrades the folder, its readings can be explained, but not run.
            surveyed = survey_relations(self._snapshot, range(len(self._snapshot.relations)))
            self._stored = StoredTables(sources=self._snapshot.sources, tables=[], graph=surveyed)
        self._paths = Paths(self._snapshot, self.catalog, self._stored, folder)

    @cached_property
    def catalog(self) -> Catalog:
        return build_catalog(self._snapshot, self._stored, self._folder)

    @cached_property
    def values(self) -> LocalValues:
        return LocalValues(self._folder, self._stored)

    def things(self, ids: Sequence[str]) -> dict[str, Thing]:
        nodes = self._snapshot.find(ids)
        described = self._snapshot.describe(nodes.values())
        return {key: self._paths.thing(node, key, described[node].name) for key, node in nodes.items()}

    def terms(self, things: Sequence[Thing]) -> list[Term]:
        return self._paths.terms(things)

    def sources(self, query: Query) -> list[str]:
        return self._origins.of(query)

    @cached_property
    def _origins(self) -> Origins:
        return Origins(self._snapshot, self.catalog, self._stored)

    def execute(self, sql: str) -> list[tuple[Any, ...]]:
        return self._database.execute(sql)

    @cached_property
    def _database(self) -> "Database":
        if not StoredTables.is_in(self._folder):
            raise NoDataError("The data folder must be upgraded first. Run `askmesh sources` as its owner.")
        # Imported here, since a question to a graph needs no DuckDB.
        from askmesh.backends.local.database import Database

        return Database(self._folder / ROWS_FILE)

    def as_tree(self, query: moves.Query) -> Query:
        """The tree that gives the answers of these moves."""
        return as_tree(self._snapshot, self._paths, query)
