"""Sentences in their paragraphs, from a SQuAD file, a DARC-IT table or a document."""

from collections.abc import Sequence
from pathlib import Path

from askmesh.errors import BadInputError
from askmesh_ingest.documents.blocks import UnreadableError
from askmesh_ingest.documents.formats import read_entries, unzipped
from askmesh_ingest.documents.plain import decode
from askmesh_study.sentences.darc import read_table
from askmesh_study.sentences.paragraph import Paragraph
from askmesh_study.sentences.squad import read_squad
from askmesh_web.worthy.language import Language, language_of
from askmesh_web.worthy.scorer import sentences_of

_TABLES = (".tsv", ".tab", ".csv")


def read_corpus(path: Path) -> list[Paragraph]:
    try:
        corpus = [paragraph for paragraph in _read(path) if paragraph.sentences]
    except UnreadableError as error:
        raise BadInputError(f"{path} {error}") from None
    if not corpus:
        raise BadInputError(f"{path} holds no sentences. Check that it is the right file.")
    return corpus


def language_of_corpus(corpus: Sequence[Paragraph]) -> Language:
    return language_of(sentence for paragraph in corpus for sentence in paragraph.sentences)


def _read(path: Path) -> list[Paragraph]:
    path, content = unzipped(path, path.read_bytes())
    suffix = path.suffix.lower()
    if suffix == ".json":
        return read_squad(decode(content))
    # Spreadsheets name their tab-separated files .txt.
    if suffix in _TABLES or (suffix == ".txt" and "\t1\t" in decode(content) and "<R>" in decode(content)):
        return [read_table(decode(content), path.stem)]
    return [
        Paragraph(entry.passage.snippet.title, sentences_of(entry.passage.snippet.text))
        for entry in read_entries(path, content)
    ]
