import gzip
import json
import random
import sqlite3
from contextlib import closing

import docx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate, Table

from askmesh.documents import FILE, PART, DocumentIndex
from askmesh.english.sentences import packed_spans, sentence_spans
from askmesh.errors import BadInputError, NoDataError
from askmesh_ingest.documents.formats import read_entries
from askmesh_ingest.documents.indexer import Report, forget_documents, index_documents

PROSE = "Ona Quill founded Brindle Works in 1961."
TABLE = [["Bridge", "Length"], ["Marl Bridge", "412 metres"], ["Dunn Viaduct", "96 metres"]]
ROWS = ["Bridge is Marl Bridge, Length is 412 metres.", "Bridge is Dunn Viaduct, Length is 96 metres."]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "notes").mkdir()
    return tmp_path / "notes"


def texts(path):
    return [entry.passage.snippet.text for entry in read_entries(path, path.read_bytes())]


def stored(home):
    with closing(sqlite3.connect(home.current().folder(PART) / FILE)) as database:
        database.execute("insert into words (words, rank) values ('integrity-check', 1)")
        return sorted(text for (text,) in database.execute("select text from passages"))


def write_markdown(path):
    rows = [TABLE[0], ["---", "---"], *TABLE[1:]]
    path.write_text(
        f"---\ntitle: Notes\n---\n{PROSE}\n\n" + "\n".join(f"| {' | '.join(row)} |" for row in rows)
    )


def write_html(path):
    rows = "".join(f"<tr>{''.join(f'<td>{cell}' for cell in row)}" for row in TABLE)
    prose = PROSE.replace("Ona", "<b>On</b>a")
    path.write_text(
        f"<title>Notes</title><nav>Home</nav><script>x = 1</script><p>{prose}<table>{rows}</table>"
    )


def write_docx(path):
    document = docx.Document()
    document.add_heading("Notes")
    document.add_paragraph(PROSE)
    for row, cells in zip(document.add_table(3, 2).rows, TABLE, strict=True):
        row.cells[0].text, row.cells[1].text = cells
    document.save(path)


def write_pdf(path, **options):
    table = Table(TABLE, style=[("GRID", (0, 0), (-1, -1), 1, "black")])
    SimpleDocTemplate(str(path), title="Notes", **options).build([Paragraph(PROSE), PageBreak(), table])


@pytest.mark.parametrize(
    ("name", "write"),
    [("a.md", write_markdown), ("a.html", write_html), ("a.docx", write_docx), ("a.PDF", write_pdf)],
)
def test_each_format_is_read_with_its_table_row_by_row(folder, home, read, name, write):
    write(folder / name)
    assert texts(folder / name) == [PROSE, *ROWS]
    index_documents(home, [folder])
    first = read("How long is the Marl Bridge?").answers[0]
    passage = first.evidence[0].passage
    assert (first.text, first.selected) == ("412 metres", True)
    assert (passage.snippet.url, passage.snippet.title) == (f"notes/{name}", "Notes")
    assert passage.page == (2 if write is write_pdf else 0)


def test_html_tables_with_spans_and_row_headings(folder):
    (folder / "a.html").write_text(
        "<table><tr><th>River<th>Bridge<tr><td rowspan=2>Marl<td>Old<tr><td>New</table>"
        "<table><tr><th>Founder<td>Ona Quill<tr><th>Founded<td>1961</table>"
    )
    assert texts(folder / "a.html") == [
        "River is Marl, Bridge is Old.",
        "River is Marl, Bridge is New.",
        "Founder: Ona Quill",
        "Founded: 1961",
    ]


def test_three_markdown_files_answer_through_the_command(folder, home, cli):
    for name, text in {
        "works": PROSE,
        "bridge": "# Marl Bridge\n\nIt opened in 1932.",
        "tea": "Tea is hot.",
    }.items():
        (folder / f"{name}.md").write_text(text)
    assert "3 indexed" in cli("index", folder, "--home", home.path).stdout
    first = json.loads(cli("ask", "When did the Marl Bridge open?", "--json", "--home", home.path).stdout)[
        "answers"
    ][0]
    assert (first["text"], first["selected"]) == ("1932", True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_offsets_slice_the_file_however_it_was_saved(folder, home, read, encoding, newline):
    text = "# Cafés\n\nSome are old.\n\n## Dunn\n\nThe café in Dunn\nwas opened by Søren Sørlund.\n"
    text = text.replace("\n", newline)
    (folder / "a.md").write_bytes(text.encode(encoding))
    index_documents(home, [folder])
    first = read("Who opened the cafe in Dunn?").answers[0]
    passage = first.evidence[0].passage
    assert text[passage.offset :][passage.answer.start : passage.answer.end] == first.text == "Søren Sørlund"
    assert passage.snippet.title == "Cafés / Dunn"


def test_json_lines_keep_title_address_and_line(folder, home):
    record = {"title": "Works", "text": PROSE, "url": "https://example.org/works"}
    (folder / "a.jsonl.gz").write_bytes(gzip.compress(f'{{"text": null}}\n\n{json.dumps(record)}\n'.encode()))
    index_documents(home, [folder])
    (passage,) = DocumentIndex(home.current().folder(PART)).spread(5)
    assert (passage.snippet.title, passage.snippet.url, passage.line) == ("Works", record["url"], 3)


def test_indexing_is_incremental_and_a_running_service_follows(folder, home, read):
    for name in "abc":
        (folder / f"{name}.txt").write_text(f"Note {name}.")
    assert index_documents(home, [folder, folder / "a.txt"]) == Report(added=3, passages=3)
    version = home.current().id
    assert index_documents(home, [folder]) == Report(unchanged=3)
    (slides := folder / "talk.pptx").touch()
    assert index_documents(home, [folder]) == Report(unchanged=3, passed_over=[slides])
    slides.unlink()
    assert home.current().id == version
    assert not read("Who founded Brindle Works?").answers
    (folder / "a.txt").write_text(PROSE)
    (folder / "b.txt").unlink()
    assert index_documents(home, [folder]) == Report(added=1, unchanged=1, removed=1, passages=1)
    assert stored(home) == ["Note c.", PROSE]
    assert read("Who founded Brindle Works?").answers[0].text == "Ona Quill"
    assert forget_documents(home, [folder]).removed == 2
    with pytest.raises(NoDataError):
        read("Who founded Brindle Works?")


def test_unreadable_documents_are_named_and_the_rest_indexed(folder, home, cli):
    write_pdf(folder / "locked.pdf", encrypt="secret")
    scan = Canvas(str(folder / "scan.pdf"))
    scan.rect(10, 10, 200, 200, fill=1)
    scan.save()
    write_docx(folder / "cut.docx")
    (folder / "cut.docx").write_bytes((folder / "cut.docx").read_bytes()[:5000])
    (folder / "locked.docx").write_bytes(b"\xd0\xcf\x11\xe0" + bytes(600))
    (folder / "junk.pdf").write_bytes(b"%PDF-1.7 junk")
    (folder / "binary.txt").write_bytes(bytes(range(256)))
    (folder / "broken.jsonl").write_text('{"text": "Fine."}\n{"text": \n')
    (folder / "~$open.docx").write_text("Word's lock file")
    (folder / "good.txt").write_text(PROSE)
    result = cli("index", folder, "--home", home.path)
    causes = {
        "binary.txt": "not text",
        "broken.jsonl": "line 2",
        "cut.docx": "damaged",
        "junk.pdf": "damaged",
        "locked.docx": "encrypted",
        "locked.pdf": "encrypted",
        "scan.pdf": "only images",
    }
    assert result.returncode == 1
    for line, (name, cause) in zip(result.stderr.splitlines(), causes.items(), strict=True):
        assert name in line and cause in line
    assert stored(home) == [PROSE]


def test_a_file_that_turns_unreadable_keeps_its_passages(folder, home):
    (folder / "a.txt").write_text(PROSE)
    index_documents(home, [folder])
    (folder / "a.txt").write_bytes(bytes(range(256)))
    assert index_documents(home, [folder]).skipped
    assert stored(home) == [PROSE]


def test_bad_paths_change_nothing(folder, home):
    with pytest.raises(BadInputError, match="does not exist"):
        index_documents(home, [folder / "missing.md"])
    with pytest.raises(BadInputError, match="holds no documents"):
        index_documents(home, [folder])
    with pytest.raises(BadInputError, match="not in the index"):
        forget_documents(home, [folder])
    for name, cause in {
        "empty.md": "holds no text",
        "empty.html": "holds no text",
        "a.csv": "askmesh import",
    }.items():
        (folder / name).touch()
        assert cause in index_documents(home, [folder / name]).skipped[0]
    assert not home.path.exists()


@pytest.mark.parametrize("noise", ['"', "*", "NEAR(", "!!g", "<script>", "title: -", "\0"])
def test_operators_are_plain_text_to_full_text_search(folder, home, read, noise):
    (folder / "a.txt").write_text(PROSE)
    index_documents(home, [folder])
    assert read(f"Who founded {noise} Brindle Works?").answers[0].text == "Ona Quill"
    assert not read(noise).answers


def test_sentences_do_not_end_at_abbreviations():
    text = "Dr. J. Quill left the U.S. Navy on Aug. 4. Why? Nobody knows"
    assert [text[slice(*span)] for span in sentence_spans(text, 100)] == [text[:42], "Why?", "Nobody knows"]


@given(st.text(st.sampled_from("aB .\n\r-😀"), max_size=80), st.integers(2, 30))
def test_packing_loses_nothing_and_keeps_to_the_length(text, longest):
    pieces = [text[start:end] for start, end in packed_spans(text, longest)]
    assert all(0 < len(piece) <= longest and piece == piece.strip() for piece in pieces)
    assert "".join("".join(pieces).split()) == "".join(text.split())


@pytest.mark.parametrize(
    "words", [["mill", "river", "Quill"], ["mill", "river", "stone"], ["mill"], ["mill", "unheard"]]
)
def test_scoring_only_the_telling_passages_finds_the_same_best(home, tmp_path, monkeypatch, words):
    chance = random.Random(0)
    texts = [" ".join(chance.choices(["mill", "river", "stone", *"abcdefghi"], k=6)) for _ in range(300)]
    texts += ["Quill built the mill by the river.", "Quill left."]
    (tmp_path / "notes.jsonl").write_text("\n".join(json.dumps({"text": text}) for text in texts))
    index_documents(home, [tmp_path / "notes.jsonl"])
    index = DocumentIndex(home.current().folder(PART))
    best = [entry.id for entry in index.search(words, 5)]
    monkeypatch.setattr("askmesh.documents._MOST_SCORED", 20)
    assert [entry.id for entry in index.search(words, 5)] == best and len(best) == 5


def test_the_index_lists_its_files_with_their_passages(home, folder):
    (folder / "b.txt").write_text(PROSE)
    write_markdown(folder / "a.md")
    index_documents(home, [folder])
    files = DocumentIndex(home.current().folder(PART)).files()
    assert files == [(str(folder / "a.md"), 3), (str(folder / "b.txt"), 1)]
