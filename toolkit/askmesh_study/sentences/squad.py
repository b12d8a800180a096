"""SQuAD 1.1 and 2.0 files. A sentence is question-worthy if an answer starts in it."""

import json
import re
from bisect import bisect_right
from typing import Any

from askmesh_ingest.documents.blocks import UnreadableError
from askmesh_study.sentences.paragraph import Paragraph
from askmesh_web.worthy.scorer import spans_of


def read_squad(text: str) -> list[Paragraph]:
    corpus, place = [], ""
    try:
        for number, article in enumerate(json.loads(text)["data"], 1):
            for count, paragraph in enumerate(article["paragraphs"], 1):
                place = f" in article {number}, paragraph {count}"
                corpus.append(_labelled(str(article.get("title") or number), paragraph))
                place = ""
    except json.JSONDecodeError as error:
        raise UnreadableError(f"is not JSON at line {error.lineno} ({error.msg}). Correct it.") from None
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError, RecursionError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else "a value is of the wrong kind"
        raise UnreadableError(
            f'is not a SQuAD file: {cause}{place}. Give it "data", with "paragraphs" of "context" and "qas".'
        ) from None
    return corpus


def _labelled(article: str, paragraph: dict[str, Any]) -> Paragraph:
    context = paragraph["context"]
    # JSON can spell half of a surrogate pair, which nothing can print.
    (article + context).encode()
    spans = spans_of(context)
    ends = [end for _, end in spans]
    starts = [_start(context, answer) for question in paragraph["qas"] for answer in question["answers"]]
    asked = {bisect_right(ends, start) for start in starts}
    return Paragraph(
        article, [context[start:end] for start, end in spans], [place in asked for place in range(len(spans))]
    )


def _start(context: str, answer: dict[str, Any]) -> int:
    """Translated files have offsets that miss, so the answer's nearest occurrence is believed instead."""
    stated = int(answer["answer_start"])
    if context.startswith(answer["text"], stated):
        return stated
    found = [match.start() for match in re.finditer(re.escape(answer["text"]), context)]
    return min(found, key=lambda start: abs(start - stated), default=stated)
