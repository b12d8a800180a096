"""How likely a reading is to be wholly right. It is learnt from the network's mistakes on unseen schemas."""

import json
import math
from collections.abc import Mapping
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np

from askmesh.backends.base import Page
from askmesh.models.encoder import shared_encoder
from askmesh.query.nodes import Column, Has, Step
from askmesh_ranker.tables.accounting import Leftovers
from askmesh_ranker.tables.grammar.choices import Keyword, Role
from askmesh_ranker.tables.literals import Literal
from askmesh_ranker.tables.reply import answer_rows
from askmesh_ranker.tables.schema import Field, Hop, Kind, Schema
from askmesh_ranker.tables.search import Found, Reading

SHIPPED_CONFIDENCE = Path(__file__).with_name("confidence.json")
_SHORT_TABLE = 60
Signals = dict[str, float]


def _logit(probability: float) -> float:
    probability = min(max(probability, 1e-3), 1 - 1e-3)
    return math.log(probability / (1 - probability))


def _is_plain_word(literal: Literal, schema: Schema) -> bool:
    """As "young" is, though someone may be called that."""
    is_name = any(schema.fields[key].is_name for key in literal.stored)
    return is_name and literal.text.islower() and shared_encoder().knows(literal.text)


def _only_shares(step: Step, following: Step, schema: Schema) -> bool:
    """Whether the steps join two rows that merely refer to the same thing, and not by a table of links."""
    if step.backward or not following.backward:
        return False
    columns = schema.columns[schema.fields[following.relation.id].table]
    references = sum(each.kind is Kind.REFERENCE for each in columns)
    return references < 2 or len(columns) > 2 * references


def signals(
    found: Found, reading: Reading, left: Leftovers, page: Page, pooled: float, rival: float
) -> Signals:
    """`pooled` is the probability of all the readings with these rows, and `rival` of the best other rows."""
    question, chosen = found.question, {each.option for each in reading.choices}
    prior = dict(zip(question.options, found.priors.tolist(), strict=True))
    fields = [each for each in chosen if isinstance(each, Field)]
    literals = [each for each in chosen if isinstance(each, Literal)]
    unused, loose = left
    sure = [each for each, _ in unused if each.dates or each.parts or each.is_quoted or each.amount > 1]
    held = [max(one.quality for one in each.stored.values()) for each, _ in unused if each.stored]
    qualities = [max(one.quality for one in each.stored.values()) for each in literals if each.stored]
    places = [question.places[each] - len(Keyword) for each in fields]
    spelt = question.likeness.max(0, initial=0)
    rows, classes = answer_rows(page), question.context.schema.catalog.classes
    is_one = len(question.context.schema.tables) == 1
    largest = max(classes[each.table].size for each in fields)
    paths = [node.path for node in reading.built.query.walk() if isinstance(node, Column | Has)]
    return {
        "pooled": _logit(pooled),
        "log pooled": math.log(max(pooled, 1e-4)),
        "rival": math.sqrt(rival),
        "weakest choice": max(min(each.log_probability for each in reading.choices), -5),
        "choices": math.log(len(reading.choices)),
        "blame": _logit(float(found.blame.sum())),
        "likely blame": float(found.blame.sum()),
        "blame left over": _logit(float(found.blame @ loose)),
        "share of those found": _logit(
            pooled / sum(math.exp(each.log_probability) for each in found.readings)
        ),
        "plain word as a name": any(_is_plain_word(each, question.context.schema) for each in literals),
        "most unexplained": float((loose * found.needs).max()),
        "unused literal": max((chance for _, chance in unused), default=0),
        "unused number or date": bool(sure),
        "unused value": max(held, default=0) > 0.98,
        "unused field": max(
            (prior[each] for each in question.context.fields if each not in chosen), default=0
        ),
        "unused keyword": max(prior[each] for each in Keyword if each not in chosen),
        "unlikely field": min((prior[each] for each in fields), default=1),
        "unlikely keyword": min(prior[each] for each in chosen if isinstance(each, Keyword)),
        "unspelt field": 1 - float(spelt[places].min(initial=1)),
        "unexplained words": math.sqrt(float(loose.sum())),
        "word of another field": float((question.likeness.max(1) - (1 - loose)).max()),
        "heading left out": float((question.spelling.max(1) * loose).max()),
        "loose value": 1 - min(qualities, default=1),
        "unknown value": bool(reading.built.unknown),
        "no rows": not rows,
        "zero": len(rows) == 1 and rows[0].cells == ("0",),
        "tie": Keyword.FIRST in chosen and page.total > 1,
        "columns": math.log(len(page.columns)),
        "tables": math.log(len({each.table for each in fields}) or 1),
        "detour": any(isinstance(each, Hop) for each in chosen),
        "shared parent": any(
            _only_shares(a, b, question.context.schema) for path in paths for a, b in pairwise(path)
        ),
        "longest path": max(map(len, paths), default=0),
        "tests": math.sqrt(sum(each.decision.role is Role.TEST for each in reading.choices)),
        "yes or no": Keyword.EXISTS in chosen,
        "one table": is_one,
        # On a few rows, questions tend to be about their order and their text, which no query can say.
        "one short table": is_one and largest <= _SHORT_TABLE,
        "one table, pooled": _logit(pooled) * is_one,
    }


@cache
def shipped_confidence() -> Mapping[str, float]:
    weights: dict[str, float] = json.loads(SHIPPED_CONFIDENCE.read_text())
    return weights


def confidence(of: Signals, weights: Mapping[str, float]) -> float:
    logit = weights["bias"] + sum(weights.get(name, 0) * value for name, value in of.items())
    return float(1 / (1 + np.exp(-logit)))
