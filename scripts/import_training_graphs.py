"""Imports the graphs that the shipped weights learn from: import_training_graphs.py DATA WORK."""

import sys
from pathlib import Path

from askmesh.backends.local.graph import LocalGraph
from askmesh.backends.served import graph_folders
from askmesh.home import Home
from askmesh_ingest.sources import add_sources
from askmesh_teach.corpora.generated.phrasebook import Phrasebook
from askmesh_teach.corpora.practice import write_practice_graphs
from askmesh_teach.training.graph.label_cache import build_labels
from askmesh_teach.training.lessons import adapt


def main(data: Path, work: Path) -> None:
    sources = {path.stem: path for path in write_practice_graphs(work / "practice", seed=0)}
    sources["family"] = data / "family" / "graph.tsv"
    sources["freebase"] = data / "freebase" / "graph.tsv.gz"
    homes = {work / "homes" / name: path for name, path in sources.items()}
    # The networks never learn from the development graphs, so the confidence can be fitted on them.
    homes |= {work / "dev-homes" / folder.name: folder / "data" for folder in (work / "dev").iterdir()}
    for folder, path in homes.items():
        home = Home(folder)
        if not home.current().parts:
            with home.draft() as draft:
                add_sources(draft, [path])
                adapt(draft, teach=False)
                # Some come as tables, whose lessons have no labels.
                snapshot, lessons = graph_folders(draft)
                build_labels(Phrasebook(LocalGraph(snapshot))).save(lessons)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
