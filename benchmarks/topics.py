"""How often the linker's first entity is a question's topic: topics.py QUESTIONS REPLIES."""

import json
import sys
from pathlib import Path
from statistics import fmean

from askmesh.questions import read_questions


def first_entity(reply: str) -> str | None:
    entities = (mention for mention in json.loads(reply)["mentions"] if mention["kind"] == "KIND_ENTITY")
    return next((mention["candidates"][0]["id"] for mention in entities), None)


def main(questions: Path, replies: Path) -> None:
    pairs = zip(read_questions(questions), replies.read_text().splitlines(), strict=True)
    share = fmean(first_entity(reply) in question.topics for question, reply in pairs)
    print(f"First entity is the topic: {share:.3f}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
