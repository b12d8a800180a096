"""Checks that each warrant's keywords occur in its claim and its evidence, and reports lengths and cost.

    askmesh ask --json --questions QUESTIONS > REPLIES
    python benchmarks/warrants.py QUESTIONS REPLIES [--show N] [--seed N]

The warrants are written again from the replies, so a change of wording needs no new replies.
"""

import argparse
import json
import random
import re
import statistics
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from google.protobuf.json_format import ParseDict

from askmesh.questions import read_questions
from askmesh.v1.common_pb2 import Answer
from askmesh.v1.gateway_pb2 import AskRequest, AskResponse
from askmesh_gateway.warrants import add_warrants


def spaced(text: str) -> str:
    return " ".join(text.split())


def is_in_evidence(keyword: str, answer: Answer) -> bool:
    """A quotation is in a passage word for word, and each link of a chain is a fact."""
    if any(keyword in spaced(evidence.passage.snippet.text) for evidence in answer.evidence):
        return True
    facts = {
        tuple(spaced(term.name) or "…" for term in (fact.subject, fact.relation, fact.object))
        for evidence in answer.evidence
        for fact in evidence.facts
    }
    for chain in keyword.split("; "):
        pieces = re.split(" ([→←]) ", chain)
        for place in range(0, max(len(pieces) - 1, 1), 4):
            link = tuple(pieces[place : place + 5 : 2])
            if (link[::-1] if "←" in pieces[place : place + 2] else link) not in facts:
                return False
    return True


def faults(answer: Answer) -> Iterator[str]:
    parts = answer.warrant_parts
    if answer.warrant != " ".join(filter(None, [parts.claim_keyword, parts.step, parts.evidence_keyword])):
        yield "not made of its parts"
    if not parts.claim_keyword or parts.claim_keyword not in parts.claim:
        yield "keyword not in the claim"
    if answer.evidence and not (parts.evidence_keyword and is_in_evidence(parts.evidence_keyword, answer)):
        yield "keyword not in the evidence"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("questions", type=Path)
    parser.add_argument("replies", type=Path)
    parser.add_argument("--show", type=int, default=0, help="print the first warrant of so many replies")
    parser.add_argument("--seed", type=int, default=0, help="for the choice of those")
    arguments = parser.parse_args()
    questions = {each.id: each.question for each in read_questions(arguments.questions, labels=False)}
    asked, replies, times = [], [], []
    for line in arguments.replies.read_text().splitlines():
        fields = json.loads(line)
        asked.append((AskRequest(question=questions[fields.pop("id")]), ParseDict(fields, AskResponse())))
    for request, reply in asked:
        for answer in reply.answers:
            answer.ClearField("warrant")
        started = time.process_time()
        add_warrants(request, reply)
        if selected := [answer for answer in reply.answers if answer.selected]:
            times.append(1000 * (time.process_time() - started))
            replies.append(selected)
    for selected in random.Random(arguments.seed).sample(replies, min(arguments.show, len(replies))):
        print(selected[0].warrant)

    answers = [answer for selected in replies for answer in selected]
    found = [f"{fault}: {answer.warrant}" for answer in answers for fault in faults(answer)]
    lengths = [len(answer.warrant) for answer in answers]
    quoted = sum(selected[0].warrant_parts.claim.startswith("The answer to “") for selected in replies)
    print(
        *found[:10],
        f"{len(answers):,} warrants in {len(replies)} replies: {len(found)} faults, "
        f"{sum(not answer.evidence for answer in answers)} without evidence",
        f"characters: least {min(lengths)}, median {statistics.median(lengths):.0f}, most {max(lengths)}; "
        f"{statistics.fmean(60 <= length <= 200 for length in lengths):.1%} from 60 to 200",
        f"claims that only quote the question: {quoted} of {len(replies)}",
        f"CPU for a reply: median {statistics.median(times):.2f} ms; "
        "most {:.1f} ms, for {} answers".format(*max(zip(times[1:], map(len, replies[1:]), strict=True))),
        sep="\n",
    )
    sys.exit(bool(found))


if __name__ == "__main__":
    main()
