import pytest

from askmesh_ingest.documents.plain import decode
from askmesh_ingest.readers import staging
from askmesh_ingest.staged import Source

TEXTS = ["fare\n€7.50\n", "Zest™", "charset=windows-1252 ½ é", "“Ærø” – £5 ©"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", TEXTS)
def test_files_and_documents_are_read_as_they_were_saved(tmp_path, monkeypatch, text, encoding):
    monkeypatch.setattr(staging, "_SAMPLE_BYTES", 64)
    path = tmp_path / "fares.csv"
    file = staging.Staging(path, Source(str(path), tmp_path), staging.Options(), staging.no_progress)
    # The first letter that is not ASCII comes late, and the sample's end falls inside a letter.
    for whole in [text, "a" * 200 + text, *("a" * n + text * 40 for n in range(4))]:
        path.write_bytes(whole.encode(encoding))
        with file.open_text() as opened:
            assert opened.read() == decode(path.read_bytes()) == whole
