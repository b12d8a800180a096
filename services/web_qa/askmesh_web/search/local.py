"""The documents that `askmesh index` added."""

from askmesh.documents import DocumentIndex
from askmesh.v1.common_pb2 import Passage
from askmesh_web.terms import content_words

_PASSAGES = 20


def search_index(index: DocumentIndex, question: str) -> list[Passage]:
    return [entry.passage for entry in index.search(content_words(question) or question.split(), _PASSAGES)]
