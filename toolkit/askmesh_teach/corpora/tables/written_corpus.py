"""The examples that the written corpus gives. `python -m` of this module checks files of it."""

import sys
from collections.abc import Iterator
from pathlib import Path

from askmesh.errors import BadInputError
from askmesh_ranker.tables.program import follow, parse_program
from askmesh_teach.corpora.generated.choosing import Chooser
from askmesh_teach.corpora.tables.data_set import DataSet
from askmesh_teach.corpora.tables.drafts import drafted
from askmesh_teach.corpora.tables.example import TableExample
from askmesh_teach.corpora.tables.expansion import Corpus, expand
from askmesh_teach.corpora.tables.finishing import finished
from askmesh_teach.corpora.tables.notation import Dropped, read_written

WRITTEN = Path(__file__).parent / "written"
_HELD_OUT = "dev-"
_TRIES = 5


def written_corpus(work: Path, is_held_out: bool = False, folder: Path = WRITTEN) -> Corpus:
    """Its tables are imported under `work`, unless they are there already."""
    files = [file for file in sorted(folder.glob("*.txt")) if file.name.startswith(_HELD_OUT) == is_held_out]
    written = list(map(read_written, files))
    lines = [(DataSet.of_written(each, work / "written-homes"), each.lines) for each in written]
    return expand(lines, variants=1 if is_held_out else 4, spoilt=0.18, chooser=Chooser(0))


def resolve(example: TableExample, data: DataSet) -> None:
    """Raises BadInputError if the catalog refuses the example's tree."""
    literals = data.literals(example.question, example.today)
    data.backend.resolve(
        follow(parse_program(example.program), data.schema, literals, example.today)[0].query
    )


def faults(file: Path, work: Path) -> Iterator[str]:
    """The lines that give no example in several tries, and why."""
    try:
        written = read_written(file)
        data = DataSet.of_written(written, work / "written-homes")
    except (Dropped, BadInputError) as error:
        yield f"{file.name}: {': '.join(error.args)}"
        return
    chooser = Chooser(0)
    for line in written.lines:
        for _ in range(_TRIES):
            try:
                if (example := finished(drafted(line, data, chooser), data)).program:
                    resolve(example, data)
                break
            except (Dropped, BadInputError) as error:
                why = ": ".join(error.args)
        else:
            yield f"{file.name}:{line.number}: {why}\n    => {line.program}"


if __name__ == "__main__":
    for name in sys.argv[2:]:
        for fault in faults(Path(name), Path(sys.argv[1])):
            sys.stdout.write(fault + "\n")
