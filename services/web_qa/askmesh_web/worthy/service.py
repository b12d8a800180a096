"""The `ScoreSentences` call."""

import re

from askmesh import limits
from askmesh.errors import BadInputError
from askmesh.v1.common_pb2 import Span
from askmesh.v1.web_qa_pb2 import ScoreSentencesRequest, ScoreSentencesResponse
from askmesh_web.worthy.language import LANGUAGES, language_of
from askmesh_web.worthy.scorer import shipped_scorer, spans_of

_PARAGRAPH = re.compile(r"\S.*?(?=\n[^\S\n]*+\n|\Z)", re.DOTALL)


def score_sentences(request: ScoreSentencesRequest) -> ScoreSentencesResponse:
    text = request.text
    limits.check_text(text)
    asked = next((language for language in LANGUAGES if language == request.language), None)
    if request.language and not asked:
        raise BadInputError('There is no scorer for that language. Give "en", "it", or none.')
    language = asked or language_of([text])
    reply = ScoreSentencesResponse(language=language)
    for number, paragraph in enumerate(_PARAGRAPH.finditer(text)):
        spans = [
            (paragraph.start() + start, paragraph.start() + end) for start, end in spans_of(paragraph[0])
        ]
        scores = shipped_scorer(language).scores([text[start:end] for start, end in spans])
        for (start, end), score in zip(spans, scores, strict=True):
            reply.sentences.add(
                text=text[start:end], span=Span(start=start, end=end), paragraph=number, score=score
            )
    return reply
