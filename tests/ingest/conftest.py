import itertools
from functools import cached_property

import duckdb
import numpy as np
import pytest

from askmesh.backends.elements import Kind
from askmesh.backends.local.snapshot import Snapshot
from askmesh.catalog.tables import ROWS_FILE, StoredTables
from askmesh.home import Home
from askmesh_ingest.readers.staging import Options
from askmesh_ingest.sources import add_sources


class Imported:
    """A data folder, seen as a user would describe it: by names and labels."""

    def __init__(self, home, account=None):
        self.home, self.account = home, account
        folder = home.current().folder("graph")
        self.graph = graph = Snapshot(folder)
        self.catalog, self._rows_file = StoredTables.load(folder), folder / ROWS_FILE
        self.nodes = graph.describe(range(len(graph.kinds)))
        self.edges = []
        for number, relation in enumerate(graph.relations):
            edges, subjects = graph.edges(np.arange(len(graph.kinds)), 2 * number)
            self.edges += [
                (int(s), relation.label, int(o)) for s, o in zip(subjects, graph.targets[edges], strict=True)
            ]
        self.facts = {(self.nodes[s].name, label, self.nodes[o].name) for s, label, o in self.edges}
        self.labels = {relation.label for relation in graph.relations}

    @cached_property
    def _rows(self):
        return duckdb.connect(self._rows_file, read_only=True)

    def sql(self, query):
        return self._rows.execute(query).fetchall()

    def table(self, name):
        return next(table for table in self.catalog.tables if table.name == name)

    def meaning(self):
        """The facts, with each number, date and flag as its kind and magnitude, however it was spelt."""

        def shown(node):
            kind = Kind(self.graph.kinds[node])
            return (kind, self.graph.magnitudes[node]) if kind > Kind.TEXT else self.nodes[node].name

        return {(shown(s), label, shown(o)) for s, label, o in self.edges}

    def values(self, label):
        return {value for _, each, value in self.meaning() if each == label}

    def called(self, key):
        rows = self.graph.database.execute("SELECT node FROM names WHERE key = ? ORDER BY rank", [key])
        return [self.nodes[node].name for (node,) in rows]

    def members(self, label):
        numbers = [number for number, each in enumerate(self.graph.types) if each.label == label]
        return sorted(self.nodes[node].name for number in numbers for node in self.graph.members(number))

    def type_of(self, name):
        [node] = [node for node, described in self.nodes.items() if described.name == name]
        return self.graph.types[self.graph.node_types[node]]

    def records(self):
        """What each mediator joins."""
        mediators = np.flatnonzero(self.graph.kinds == Kind.MEDIATOR)
        return [{label: self.nodes[o].name for s, label, o in self.edges if s == node} for node in mediators]


@pytest.fixture
def load(tmp_path):
    """Imports paths, or a dict of file names and contents, into a new data folder or the one given."""
    numbers = itertools.count()

    def run(files, home=None, mapping=None, **options):
        number = next(numbers)
        home = home or Home(tmp_path / f"home{number}")
        paths = files
        if isinstance(files, dict):
            paths = [tmp_path / name for name in files]
            for path, content in zip(paths, files.values(), strict=True):
                path.parent.mkdir(exist_ok=True)
                path.write_bytes(content.encode() if isinstance(content, str) else content)
        with home.draft() as draft:
            account = add_sources(draft, paths, Options(**options), mapping=mapping)
        return Imported(home, account)

    return run


@pytest.fixture
def reopen():
    return Imported
