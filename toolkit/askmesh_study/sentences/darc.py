"""DARC-IT's table: sentence, 0 or 1, question and answer, with the answering span in <R> tags."""

import csv
import io
import re
from collections.abc import Iterator

from askmesh_ingest.documents.blocks import UnreadableError
from askmesh_study.sentences.paragraph import Paragraph

# The paper prints the closing tag as <nR>, which is how LaTeX spoils <\R>.
_TAG = re.compile(r"<[/\\n]?R>")
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')
_LABEL = re.compile(r"([01])(?:[.,]0+)?(?:[Ee]\+0+)?")
_SENTENCE_HEADING = re.compile(r"sentences?|text|frase|testo", re.IGNORECASE)
_LABEL_HEADING = re.compile(r"class|classe|label|(?:question.)?worthy", re.IGNORECASE)


def read_table(text: str, name: str) -> Paragraph:
    """The table marks no paragraphs, so it is one."""
    sentences: list[str] = []
    labels: list[bool] = []
    header: list[str] = []
    columns = (0, 1)
    for line, cells in _rows(text):
        filled = sum(map(bool, cells))
        is_before_table = not sentences and not header
        if not filled or cells == header or (is_before_table and filled == 1):
            continue
        if is_before_table and _is_header(cells):
            header = cells
            columns = (_column(header, _SENTENCE_HEADING, 0), _column(header, _LABEL_HEADING, 1))
            if columns[0] == columns[1]:
                raise UnreadableError(f'needs a "sentence" and a "class" column. Name both on line {line}.')
            continue
        tagged, mark = (cells[column] if column < len(cells) else "" for column in columns)
        sentence = " ".join(_TAG.sub("", tagged).split())
        if not sentence and not mark and sentences:
            continue  # A further question on the sentence above.
        if not sentence or not (label := _LABEL.fullmatch(mark)):
            found = f'"{mark[:40]}" for the class' if sentence else "no sentence"
            raise UnreadableError(
                f"has {found} on line {line}. Write each row as sentence, 0 or 1, question, answer."
            )
        # A sentence with several questions has a row for each.
        if not (label[1] == "1" and sentences[-1:] == [sentence] and labels[-1]):
            sentences.append(sentence)
            labels.append(label[1] == "1")
    return Paragraph(name, sentences, labels)


def _is_header(cells: list[str]) -> bool:
    is_sentence = cells[0].endswith((".", "!", "?"))
    return not is_sentence and not any(cell[:1].isdigit() for cell in cells)


def _column(header: list[str], heading: re.Pattern[str], usual: int) -> int:
    return next((place for place, cell in enumerate(header) if heading.fullmatch(cell)), usual)


def _rows(text: str) -> Iterator[tuple[int, list[str]]]:
    # Sentences are full of commas, but only the separator stands beside each class.
    separator = max(
        "\t,;|", key=lambda mark: len(re.findall(rf'(?m)(?:^|[{mark}])[ "]*[01][ "]*[{mark}]', text))
    )
    lines = io.StringIO(text, newline=None)
    if separator == "\t":
        # Here a quotation mark that is left open is speech, which may go on in the next row.
        for number, line in enumerate(lines, 1):
            yield number, [_unquoted(cell.strip()) for cell in line.split("\t")]
        return
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            yield reader.line_num, [cell.strip() for cell in cells]
    except csv.Error as error:
        raise UnreadableError(
            f"cannot be read at line {reader.line_num} ({error}). Check its quotation marks."
        ) from None


def _unquoted(cell: str) -> str:
    return quoted[1].replace('""', '"').strip() if (quoted := _QUOTED.fullmatch(cell)) else cell
