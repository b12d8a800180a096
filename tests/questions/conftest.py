import pytest

from askmesh.backends.local.graph import LocalGraph
from askmesh.home import Home
from askmesh_ingest.sources import add_sources
from askmesh_teach.corpora.practice import write_practice_graphs


@pytest.fixture(scope="session")
def imported(tmp_path_factory):
    """Imports a file or folder into a home of its own."""

    def run(path):
        home = Home(tmp_path_factory.mktemp("home"))
        with home.draft() as draft:
            add_sources(draft, [path])
        return LocalGraph(home.current().folder("graph"))

    return run


@pytest.fixture(scope="session")
def practice_paths(tmp_path_factory):
    return {path.stem: path for path in write_practice_graphs(tmp_path_factory.mktemp("practice"), seed=0)}


@pytest.fixture
def from_triples(imported, tmp_path):
    def run(*triples):
        path = tmp_path / "graph.tsv"
        path.write_text("".join("\t".join(triple) + "\n" for triple in triples), encoding="utf-8")
        return imported(path)

    return run
