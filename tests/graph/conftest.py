import pytest

from askmesh.home import Home
from askmesh.v1.entity_linker_pb2 import LinkRequest
from askmesh.v1.memory_ranker_pb2 import RankRequest
from askmesh_ingest.sources import add_sources
from askmesh_linker.service import Linker
from askmesh_ranker.service import Ranker
from askmesh_teach.training.lessons import adapt


class Imported:
    """A data folder with the real linker and ranker on it."""

    def __init__(self, folder):
        self.folder = folder
        self.home = Home(folder / "home")
        self.linker, self.ranker = Linker(self.home), Ranker(self.home, "cpu")

    def add(self, files, teach=False):
        for name, text in files.items():
            (self.folder / name).write_text(text, encoding="utf-8")
        with self.home.draft() as draft:
            add_sources(draft, [self.folder / name for name in files])
            adapt(draft, teach)
        return self

    def link(self, question, topics=()):
        return self.linker.link(LinkRequest(question=question, topics=topics))

    def ask(self, question, topics=(), **options):
        linked = self.link(question, topics)
        request = RankRequest(
            question=question, mentions=linked.mentions, snapshot=linked.snapshot, **options
        )
        return self.ranker.rank(request)

    def selected(self, question, **options):
        return sorted(answer.text for answer in self.ask(question, **options).answers if answer.selected)


@pytest.fixture(scope="session")
def imported(tmp_path_factory):
    """`imported("a|founder|b\\n")` or `imported({"file.csv": "..."})`."""

    def make(files, teach=False):
        files = files if isinstance(files, dict) else {"facts.tsv": files.replace("|", "\t")}
        return Imported(tmp_path_factory.mktemp("graph")).add(files, teach)

    return make
