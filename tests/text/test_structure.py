"""Headings, steps, code and tables come through every format as a reader sees them."""

import random

import docx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import SimpleDocTemplate, Table

from askmesh.passages import Role
from askmesh_ingest.documents.blocks import LONGEST_PASSAGE
from askmesh_ingest.documents.formats import read_entries

STEPS = [
    (Role.PARAGRAPH, "To start it:"),
    (Role.ITEM, "1. Open the .venv folder."),
    (Role.ITEM, "2. Run this at 1.25 Gbps:"),
    (Role.CODE, "kiln start --inexact"),
]


def entries(path):
    return read_entries(path, path.read_bytes())


def texts(path):
    return [entry.passage.snippet.text for entry in entries(path)]


def cells(entry):
    return [entry.text_of(piece) for piece in entry.pieces if piece.role == Role.CELL]


def write_markdown(path):
    path.write_text(
        '# Kiln<a name="kiln"></a>\n\n**Topics**\n+ [Starting](#starting)\n\n## Starting {#starting}\n\n'
        "To *start* [it](kiln.md):\n\n1. Open the `.venv` folder\\.\n1. Run this at 1\\.25&nbsp;Gbps:\n\n"
        "   ```console\n   kiln start --inexact\n   ```\n"
    )


def write_html(path):
    path.write_text(
        "<title>Kiln</title><div>Sign in</div><main><h1>Kiln</h1><h2>Contents</h2>"
        '<ul><li><a href="#s">Starting</a></ul><h2>Starting<a href="#s">¶</a></h2><p>To start it:'
        "<ol><li><p>Open the <code>.venv</code> folder.<li>Run this at 1.25 Gbps:"
        "<pre><span>kiln</span> start --inexact</pre></ol></main>"
    )


def write_docx(path):
    document = docx.Document()
    document.add_heading("Kiln", 1)
    document.add_heading("Starting", 2)
    document.styles.add_style("Source Code", 1)
    for role, text in STEPS:
        style = {Role.ITEM: "List Number", Role.CODE: "Source Code"}.get(role)
        document.add_paragraph(text[3:] if role == Role.ITEM else text, style)
    document.save(path)


def write_pdf(path):
    page = Canvas(str(path))
    lines = [("Helvetica", 20, "Kiln"), ("Helvetica", 15, "Starting")]
    lines += [("Courier" if role == Role.CODE else "Helvetica", 10, text) for role, text in STEPS]
    for place, (font, size, text) in enumerate(lines):
        page.setFont(font, size)
        page.drawString(70, 700 - 25 * min(place, 2) - 12 * place, text)
    page.save()


@pytest.mark.parametrize(
    ("name", "write"),
    [("a.md", write_markdown), ("a.html", write_html), ("a.docx", write_docx), ("a.pdf", write_pdf)],
)
def test_steps_and_code_stay_under_their_headings(tmp_path, name, write):
    write(tmp_path / name)
    (entry,) = entries(tmp_path / name)
    assert entry.passage.snippet.title == "Kiln / Starting"
    assert [(piece.role, entry.text_of(piece)) for piece in entry.pieces] == STEPS


def test_notes_and_tabs_are_prose_and_placeholders_stay(tmp_path):
    (path := tmp_path / "a.md").write_text(
        '!!! note\n\n    Name it <name>.\n\n=== "Linux"\n\n    ```sh\n    kiln on\n      --now\n    ```\n'
    )
    assert texts(path) == ["Note:\n\nName it <name>.\n\nLinux:\n\nkiln on\n  --now"]


def test_a_defined_term_heads_its_definition_and_no_more(tmp_path):
    (path := tmp_path / "a.html").write_text(
        "<h1>Flags</h1><dl><dt>--fast<dd>Skips checks.</dl><p>That is all."
    )
    assert [entry.passage.snippet.title for entry in entries(path)] == ["Flags / --fast", "Flags"]


def test_a_header_of_two_rows_names_each_column_by_both(tmp_path):
    document = docx.Document()
    table = document.add_table(3, 3)
    table.cell(0, 0).merge(table.cell(1, 0)).text = "Boat"
    table.cell(0, 1).merge(table.cell(0, 2)).text = "Fare"
    for (row, column), text in {
        (1, 1): "Adult",
        (1, 2): "Child",
        (2, 0): "Swift",
        (2, 1): "9",
        (2, 2): "4",
    }.items():
        table.cell(row, column).text = text
    document.save(path := tmp_path / "a.docx")
    assert texts(path) == ["Boat is Swift, Fare Adult is 9, Fare Child is 4."]


@pytest.mark.parametrize("repeated", [0, 1])
@pytest.mark.parametrize("style", [[], [("GRID", (0, 0), (-1, -1), 1, "black")]], ids=["unruled", "ruled"])
def test_a_pdf_table_goes_on_over_pages(tmp_path, style, repeated):
    chance = random.Random(0)
    rows = [
        [f"Pier {number}", str(chance.randrange(9999)), chance.choice(["oak", "red iron"])]
        for number in range(50)
    ]

    def number_page(canvas, document):
        canvas.drawString(70, 30, f"Harbour survey, page {document.page}")

    table = Table([["Name", "Length", "Made of"], *rows], style=style, repeatRows=repeated)
    SimpleDocTemplate(str(path := tmp_path / "a.pdf")).build([table], number_page, number_page)
    found = [entry for entry in entries(path) if entry.is_row]
    assert list(map(cells, found)) == rows
    assert (
        found[-1].passage.snippet.text.startswith("Name is Pier 49, Length is")
        and found[-1].passage.page == 2
    )


@pytest.mark.parametrize("rotation", [0, 90])
def test_pdf_columns_that_are_drawn_row_by_row_are_read_in_order(tmp_path, rotation):
    left = ["The old pier was built of", "oak by the smith Ona", "Quill, and it still stands."]
    right = ["The new pier was made of", "iron by the mason Bram", "Holt, and it fell last year."]
    page = Canvas(str(path := tmp_path / "a.pdf"), pagesize=(600, 600))
    page.setPageRotation(rotation)
    if rotation:
        page.translate(600, 0)
        page.rotate(rotation)
    for place, pair in enumerate(zip(left, right, strict=True)):
        page.drawString(70, 500 - 14 * place, pair[0])
        page.drawString(250, 500 - 14 * place, pair[1])
    page.save()
    assert texts(path) == [f"{' '.join(left)}\n\n{' '.join(right)}"]


def test_a_pdf_sentence_goes_on_past_a_footnote_and_a_page(tmp_path):
    page = Canvas(str(path := tmp_path / "a.pdf"))
    page.drawString(70, 200, "The old pier was built long ago by the")
    page.setFontSize(7)
    page.drawString(70, 150, "1 See the archive.")
    page.showPage()
    page.drawString(70, 700, "smith Ona Quill.")
    page.save()
    assert texts(path)[0].startswith("The old pier was built long ago by the smith Ona Quill.")


def test_a_pdf_line_that_touches_a_table_stays_whole(tmp_path):
    page = Canvas(str(path := tmp_path / "a.pdf"))
    page.drawString(70, 700, "The pier opened in 1902.")
    page.grid([185, 285, 385], [699, 679, 659])
    for x, y, text in [(190, 684, "Pier"), (290, 684, "Length"), (190, 664, "Old"), (290, 664, "90")]:
        page.drawString(x, y, text)
    page.save()
    assert texts(path) == ["The pier opened in 1902.", "Pier is Old, Length is 90."]


MARKDOWN = [
    "# a",
    "- b",
    "1. c",
    "```",
    "| d | e |",
    "|---|---|",
    "| |",
    "**f**",
    "!!! g",
    "    h",
    "<ul><li>i",
    "",
]


@settings(max_examples=200)
@given(
    st.lists(st.sampled_from([*MARKDOWN, "j k. " * 150, "<table><tr><th>", "<dl><dt>l", "> m"]), max_size=14)
)
def test_any_markdown_gives_passages_whose_pieces_lie_within_them(tmp_path_factory, lines):
    for entry in read_entries(tmp_path_factory.getbasetemp() / "a.md", "\n".join(lines).encode()):
        length = len(entry.passage.snippet.text)
        assert 0 < length <= LONGEST_PASSAGE
        assert all(0 <= piece.start < piece.end <= length for piece in entry.pieces)
