"""Graphs of bare triples: a few relations, no classes and terse labels. README.md gives the notation."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from random import Random

from invent import people

Facts = list[tuple[str, str, str]]
Steps = dict[str, dict[str, set[str]]]  # For each relation, and each `~relation`: where it leads from a node.

_FIRST = "Silver Midnight Lucky Northern Quiet Royal Wild Golden Little Stormy Velvet Last Bold Amber"
_SECOND = "Arrow Dancer Promise Echo Fortune Whisper Legend Breeze Comet Secret Venture Star Gambit Voyage"
_FILLINGS = 2


def _titles(rng: Random, count: int) -> list[str]:
    return [" ".join(pair) for pair in rng.sample(list(product(_FIRST.split(), _SECOND.split())), count)]


def _facts(rng: Random, subjects: Sequence[str], *relations: tuple[str, Sequence[str], int, int]) -> Facts:
    """Each relation is a label, its values, and the fewest and the most that one subject has."""
    return [
        (subject, label, value)
        for subject in subjects
        for label, values, fewest, most in relations
        for value in rng.sample(values, rng.randint(fewest, most))
        if value != subject
    ]


def stables(rng: Random) -> Facts:
    horses, names = _titles(rng, 170), [" ".join(name) for name in people(rng, 150)]
    courses = [
        "Ascot",
        "Epsom",
        "Aintree",
        "Goodwood",
        "Newbury",
        "Chester",
        "Ayr",
        "Doncaster",
        "Kempton",
        "Sandown",
    ]
    return _facts(
        rng,
        horses,
        ("trained_by", names[:45], 1, 1),
        ("jockeys", names[40:110], 1, 3),
        ("owner", names[90:], 1, 1),
        ("raced_at", courses, 1, 2),
        ("coat", ["bay", "chestnut", "grey", "roan", "dun"], 1, 1),
        ("foal_year", [str(year) for year in range(1995, 2022)], 1, 1),
        ("sired", horses, 0, 1),
    )


def fleet(rng: Random) -> Facts:
    ships, names = _titles(rng, 150), [" ".join(name) for name in people(rng, 110)]
    yards = [
        f"{name} Shipyard"
        for name in ["Harland", "Meyer", "Fairfield", "Vulkan", "Cammell", "Yarrow", "Denny"]
    ]
    ports = [
        "Lisbon",
        "Mombasa",
        "Valparaiso",
        "Halifax",
        "Bergen",
        "Colombo",
        "Durban",
        "Osaka",
        "Cork",
        "Naples",
        "Perth",
        "Riga",
    ]
    return _facts(
        rng,
        ships,
        ("captain", names[:70], 1, 2),
        ("designedBy", names[60:], 1, 1),
        ("builtAt", yards, 1, 1),
        ("callsAt", ports, 1, 3),
        ("hasCargo", ["coal", "grain", "tea", "cotton", "rubber", "sugar", "guano"], 1, 2),
        ("flag", ["Panama", "Norway", "Liberia", "Greece", "Malta"], 1, 1),
        ("launched", [str(year) for year in range(1880, 1960)], 1, 1),
        ("tonnage", [str(tons) for tons in range(900, 30000, 7)], 1, 1),
        ("escorts", ships, 0, 1),
    )


def _walk(steps: Steps, start: str, path: Sequence[str]) -> set[str]:
    reached = {start}
    for place, step in enumerate(path):
        reached = {end for node in reached for end in steps[step].get(node, ())}
        if place == 1:
            reached -= {start}  # Nobody is their own colleague.
    return reached


def _filled(steps: Steps, rng: Random, kind: str, text: str, path: list[str]) -> tuple[str, list[str]]:
    lacked = [step[1:] for step in path if step.startswith("!")]
    path = path[: len(path) - len(lacked)]
    starts = [node for node in steps[path[0]] if not any(node in steps[step] for step in lacked)]
    start = rng.choice([node for node in starts if _walk(steps, node, path)])
    answers, other = sorted(_walk(steps, start, path)), ""
    if kind == "yesno":
        other = rng.choice(rng.choice([answers, list(steps[f"~{path[-1]}".removeprefix("~~")])]))
        answers = ["yes" if other in answers else "no"]
    answers = {"count": [str(len(answers))], "unanswerable": []}.get(kind, answers)
    question = text.format(start, other)
    return question.lower() if text.islower() else question, answers


def _questions(facts: Facts, name: str) -> Iterator[dict[str, object]]:
    steps: Steps = defaultdict(lambda: defaultdict(set))
    for subject, label, value in facts:
        steps[label][subject].add(value)
        steps[f"~{label}"][value].add(subject)
    lines = Path(__file__).with_name(f"{name}.txt").read_text(encoding="utf-8").splitlines()
    for number, line in enumerate(lines, 1):
        kind, text, path = (field.strip() for field in line.split("|"))
        rng = Random(line)
        for filling in range(_FILLINGS if "{}" in text else 1):
            question, answers = _filled(steps, rng, kind, text, path.split())
            yield {"id": f"{name}-{number}-{filling}", "question": question, "answers": answers, "kind": kind}


def build_bare(out: Path) -> None:
    for graph in (stables, fleet):
        folder, facts = out / graph.__name__, graph(Random(graph.__name__))
        (folder / "data").mkdir(parents=True, exist_ok=True)
        rows = ["\t".join(fact) + "\n" for fact in facts]
        (folder / "data" / "graph.tsv").write_text("".join(rows), encoding="utf-8")
        lines = [json.dumps(row, ensure_ascii=False) + "\n" for row in _questions(facts, graph.__name__)]
        (folder / "questions.jsonl").write_text("".join(lines), encoding="utf-8")
        print(f"{folder}: {len(lines)} questions")
