"""Fills a schema with invented things and facts."""

import datetime
import math
from dataclasses import dataclass, field
from itertools import islice

from askmesh_teach.corpora.generated.choosing import Chooser
from askmesh_teach.corpora.generated.invention import invent
from askmesh_teach.corpora.generated.wordlists import items
from askmesh_teach.corpora.practice.schemas import MEDIATOR, NUMBERED, Class, Schema


@dataclass(eq=False)
class Thing:
    type: Class
    key: str
    name: str  # '' for a mediator, and for a thing that goes by its number.
    facts: dict[str, list["Thing | str"]] = field(default_factory=dict)


def populate(schema: Schema, chooser: Chooser) -> list[Thing]:
    things = _things(schema, chooser)
    members: dict[str, list[Thing]] = {name: [] for name in schema.classes}
    for thing in things:
        for name in filter(None, (thing.type.name, thing.type.parent)):
            members[name].append(thing)
    unowned = {name: iter(group) for name, group in members.items()}
    for owner in schema.classes.values():
        latest: dict[Thing, str] = {}
        for label, value_range, _ in owner.properties:
            spec = value_range.rstrip("?*")
            pool = [invent(item, chooser) for item in items(spec[1:]) * (7 if "<" in spec else 1)]
            for thing in members[owner.name]:
                count = chooser.pick((0, 1, 1, 2, 2, 3, 4)) if value_range.endswith("*") else 1
                count -= value_range.endswith("?") and chooser.chance(0.3)
                values: list[Thing | str]
                if spec in members and schema.classes[spec].names == MEDIATOR:
                    values = list(islice(unowned[spec], count))
                elif spec in members:
                    values = [chooser.favour(members[spec]) for _ in range(count)]
                elif spec.startswith("="):
                    values = [chooser.favour(pool) for _ in range(count)]
                else:
                    values = [_value(spec, thing, latest, chooser) for _ in range(count)]
                thing.facts[label] = [value for value in dict.fromkeys(values) if value is not thing]
    return things


def _things(schema: Schema, chooser: Chooser) -> list[Thing]:
    things, used = [], set()
    for index, owner in enumerate(schema.classes.values()):
        patterns = owner.names or schema.classes[owner.parent].names
        first_number = 1000 * (index + 1) + chooser.randrange(500)
        for number in range(owner.size):
            key = f"{owner.name[:2].upper()}{index}{number:03}"
            if patterns in (MEDIATOR, NUMBERED):
                things.append(Thing(owner, key if patterns == MEDIATOR else str(first_number + number), ""))
                continue
            drafts = (invent(patterns[(number + attempt) % len(patterns)], chooser) for attempt in range(30))
            if name := next((draft for draft in drafts if draft.lower() not in used), None):
                used.add(name.lower())
                things.append(Thing(owner, key, name))
    return things


def _value(spec: str, thing: Thing, latest: dict[Thing, str], chooser: Chooser) -> str:
    """`latest` holds each thing's last date, which a `later` one must follow."""
    if spec == "flag":
        return "true" if chooser.chance(0.4) else "false"
    if spec.startswith("~"):
        return invent(spec[1:].strip(), chooser).replace(" at ", "@")
    if spec == "later":
        before = latest[thing]
        if len(before) == 4:
            return str(int(before) + chooser.randint(1, 12))
        return str(datetime.date.fromisoformat(before) + datetime.timedelta(chooser.randint(2, 1200)))
    kind, _, span = spec.rpartition(" ")
    low, high = span.split("..")
    if kind:
        day = datetime.date(
            chooser.randint(int(low), int(high)), chooser.randint(1, 12), chooser.randint(1, 28)
        )
        latest[thing] = str(day.year if kind == "year" else day)
        return latest[thing]
    # Even on a log scale, as sizes and prices tend to be.
    value = math.exp(chooser.uniform(math.log(float(low) + 1), math.log(float(high) + 1))) - 1
    return f"{value:.{len(high.partition('.')[2])}f}"
