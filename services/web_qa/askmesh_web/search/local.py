"""The documents that `askmesh index` added."""

from askmesh.documents import DocumentIndex
from askmesh.passages import Entry
from askmesh_web.terms import content_words

_PASSAGES = 20


def search_index(index: DocumentIndex, question: str) -> list[Entry]:
    return index.search(content_words(question) or question.split(), _PASSAGES)
