import itertools

import pyarrow.parquet as pq
import pytest

from askmesh_ingest.readers.formats import find_files, read_file
from askmesh_ingest.readers.staging import Options, Staging, no_progress
from askmesh_ingest.staged import ITEM_SEPARATOR, PARENT_ROW, Source


class Staged:
    """What the readers make of a file or folder, before anything is inferred."""

    def __init__(self, sources):
        self.sources = sources
        self.notes = " ".join(note for source in sources for note in source.notes)
        self.tables = {table.name: table for source in sources for table in source.tables}
        self.rows = {}
        for source in sources:
            for table in source.tables:
                self.rows.setdefault(table.name, []).extend(self._rows(source, table))

    def _rows(self, source, table):
        """Each row without its empty cells, with several values as a list, and `^` for its parent row."""
        stored = pq.read_table(source.folder / table.file)
        assert len(stored) == table.rows
        assert (PARENT_ROW in stored.column_names) == bool(table.parent)
        headings = iter(table.columns)
        names = ["^" if field == PARENT_ROW else next(headings) for field in stored.column_names]
        for row in stored.rename_columns(names).to_pylist():
            yield {
                name: cell.split(ITEM_SEPARATOR) if ITEM_SEPARATOR in str(cell) else cell
                for name, cell in row.items()
                if cell != ""
            }


@pytest.fixture
def stage(tmp_path):
    """Stages a file or folder under `tmp_path`, and first writes the file if its content is given."""
    numbers = itertools.count()

    def run(name, content=None, **options):
        path = tmp_path / name
        if content is not None:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        sources = []
        for file in find_files(path)[0]:
            sources.append(Source(str(file), tmp_path / f".staged{next(numbers)}"))
            sources[-1].folder.mkdir()
            read_file(Staging(file, sources[-1], Options(**options), no_progress))
        return Staged(sources)

    return run
