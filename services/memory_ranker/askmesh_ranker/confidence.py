"""How likely each of a search's best readings is to be right: a logistic model, fitted on held-out questions.

It adds to the network's score what the network does not see, such as what a reading finds in the graph.
"""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from askmesh.backends.elements import NO_TYPE, Kind
from askmesh.backends.graph import Graph
from askmesh.backends.ids import among, distinct
from askmesh.backends.local.moves import Compare, Exists, Extreme, Linked, Members, Result
from askmesh.profiles import Profile
from askmesh.vectors import Vectors
from askmesh_ranker.candidates.grammar import is_agent, may_deny
from askmesh_ranker.model.memory import CUE, HIGH_POLE, LOW_POLE, OWN, PHRASE_IN_CONTEXT, word_likeness
from askmesh_ranker.model.scorer import shipped_weights
from askmesh_ranker.model.slots import Role, Slot
from askmesh_ranker.question import LinkedQuestion
from askmesh_ranker.search import Search
from askmesh_ranker.unused import Unused, negated_moves, unused_words

Features = dict[str, float]
Likeness = dict[int, Vectors]  # By label: how like it each word is.
_LONG_LIST = 20  # A list that is longer still is no less likely for it.
_LIKE = 0.7  # The cosine at which a word counts as one of a label's.


@dataclass(frozen=True)
class Option:
    """A reading that has been run."""

    slot: Slot
    result: Result
    unused: Unused
    features: Features


@dataclass(frozen=True)
class Options:
    """One of these is right: a reading, that the graph has no answer, or that the search missed it."""

    readings: list[Option]
    absent: Features
    missed: Features

    @property
    def rows(self) -> list[Features]:
        return [*(reading.features for reading in self.readings), self.absent, self.missed]


def weights_file(profile: Profile) -> Path:
    return shipped_weights(profile).with_name("confidence.json")


@cache
def confidence_weights(profile: Profile) -> Features:
    weights: Features = json.loads(weights_file(profile).read_text())
    return weights


def probabilities(rows: Sequence[Features], weights: Features) -> list[float]:
    logits = np.array([sum(weights.get(name, 0) * value for name, value in row.items()) for row in rows])
    shares: list[float] = np.exp(logits - np.logaddexp.reduce(logits)).tolist()
    return shares


def options_of(search: Search) -> Options:
    question, margin = search.question, search.space.graph.profile.score_margin
    top = search.ranked[0][1]
    scored = [(slot, score - top) for slot, score in search.ranked if slot.query]
    scored = scored[:1] + [(slot, score) for slot, score in scored[1:] if score > -margin]
    none = next((score for slot, score in search.ranked if not slot.query), search.ranked[-1][1]) - top
    rows = distinct(np.array([0, *(row for slot, _ in scored for part in slot.parts for row in part[1:3])]))
    likeness = dict(zip(rows.tolist(), word_likeness(search.labels, question, rows), strict=True))
    readings = []
    for slot, score in scored:
        result, unused = search.space.result(slot), unused_words(search, slot)
        features = {
            "score": score,
            "precedents": search.bonuses.get(slot.path, 0),
            "against direction": _against_direction(search.space.graph, question, slot, likeness),
            **_of_words(search, slot, unused),
            **_of_labels(question, slot, likeness),
            **_of_query(question, slot),
            **_of_result(search.space.graph, question, slot, result),
        }
        readings.append(Option(slot, result, unused, features))
    unknown = float(bool(question.unknown))
    return Options(
        readings,
        {"absent": 1, "absent score": max(none, -margin), "absent with an unknown name": unknown},
        {"missed": 1, "missed with an unknown name": unknown, "missed by length": len(question.words) / 10},
    )


def _of_words(search: Search, slot: Slot, unused: Unused) -> Features:
    costs = search.left_over[slot]
    return {
        "unused negations": len(unused.negations),
        "costliest word": float(costs.max()),
    }


def _of_labels(question: LinkedQuestion, slot: Slot, likeness: Likeness) -> Features:
    """Whether the question's words call for each relation, and the labels account for each word."""
    relations = np.array([likeness[part.relation] for part in slot.parts if part.relation] or [likeness[0]])
    labels = np.concatenate([relations, [likeness[part.type] for part in slot.parts]])
    called = relations[..., [OWN, CUE]].max(axis=(1, 2))
    covered = labels[..., : LOW_POLE + 1].max(axis=(0, 2))
    covered[[place for place in range(len(covered)) if slot.used >> place & 1]] = 1
    return {
        "least covered word": float(covered[question.salience > 0.5].min(initial=1)),
        "uncovered capital": bool((covered[question.capitalised] < _LIKE).any()),
        "least called for": float(called.min()) if slot.path else 1,
        "last called for": float(called[-1]) if slot.path else 1,
        "label in context": float(relations[-1, :, PHRASE_IN_CONTEXT].mean()),
        "words covered": float(covered @ question.salience),
    }


def _against_direction(graph: Graph, question: LinkedQuestion, slot: Slot, likeness: Likeness) -> bool:
    """Whether a first step that could go either way reads "who pays X" as "whom X pays", or the reverse."""
    name, survey = slot.parts[0].anchor, graph.survey
    if not name or not slot.path or slot.parts[1].role not in (Role.STEP, Role.STEP + 1):
        return False
    step = slot.path[0]
    near, far = (survey.far_end(way).type for way in (step ^ 1, step))
    if near != far and (
        NO_TYPE in (near, far) or set(survey.supertypes(near)).isdisjoint(survey.supertypes(far))
    ):
        return False
    # A link's poles are the words for what its subject does, and for what its object does.
    subjects, objects = likeness[slot.parts[1].relation][:, [HIGH_POLE, LOW_POLE]].T
    verbs = np.flatnonzero((np.maximum(subjects, objects) > _LIKE) & (abs(subjects - objects) > 0.1)).tolist()
    if not verbs:
        return False
    verb = min(verbs, key=lambda place: abs(place - name.first))
    acts = is_agent(question.keys, verb, name.first, name.text.endswith(("'s", "’s")))
    is_subject = acts == (subjects[verb] > objects[verb])
    return bool(is_subject == bool(step & 1))


def _of_query(question: LinkedQuestion, slot: Slot) -> Features:
    negated, anchors = negated_moves(slot), [part.anchor for part in slot.parts if part.anchor]
    denied = {node for move in negated if isinstance(move, Linked) for node in move.nodes}
    return {
        "hops": slot.hops,
        "links": sum(isinstance(move, Linked) for move in slot.query),
        "narrowings": sum(isinstance(move, Members) for move in slot.query[1:]),
        "comparisons": sum(isinstance(move, Compare | Extreme) for move in slot.query),
        "names": sum(math.log(max(anchor.probability, 0.01)) for anchor in anchors),
        "usual steps": math.log(max(slot.share, 0.01)),
        "counts one thing": slot.single and slot.parts[-1].role == Role.COUNT,
        "negates too often": len(negated) > question.most_negations,
        "negates too seldom": len(negated) < len(question.negations),
        "denies the wrong name": any(
            one.node in denied and not may_deny(question.keys, one.first) for one in anchors
        ),
    }


def _of_result(graph: Graph, question: LinkedQuestion, slot: Slot, result: Result) -> Features:
    nodes = result.nodes
    is_test = isinstance(slot.query[-1], Exists)
    asked = question.asked_class if graph.profile.trusts_types and not is_test else None
    are_things = bool(len(nodes)) and graph.kind(nodes[0]) == Kind.ENTITY
    is_listed = result.computed is None and bool(len(nodes))
    sizes = [len(each) for each in result.sets]
    return {
        "finds nothing": not result.size,
        "counts nothing": bool(result.size) and not len(nodes) and not is_test,
        "says no": is_test and not len(nodes),
        "another class": asked is not None and are_things and not among(nodes, graph.members(asked)).any(),
        "one answer": is_listed and len(nodes) == 1,
        "answers": math.log(min(len(nodes), _LONG_LIST)) if is_listed else 0,
        "gives a name back": is_listed and any(name.node in nodes[:3] for name in question.sure_names),
        "idle condition": any(
            isinstance(move, Linked | Members | Compare) and before == after and not is_test
            for move, before, after in zip(slot.query[1:], sizes, sizes[1:], strict=False)
        ),
    }
