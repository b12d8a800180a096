"""Seeded choices, and the sentence frames that they fill."""

import random
import re
from collections.abc import Mapping, Sequence
from typing import TypeVar

from askmesh.backends.ids import Ids
from askmesh_teach.corpora.generated.wordlists import DATA, weighted_lines

Item = TypeVar("Item")
_FRAMES = DATA / "frames.txt"
_ALTERNATIVES = re.compile(r"\(([^()]*)\)")


class DeadEnd(Exception):
    """The graph offers no way to finish this question, so another is begun."""


class Chooser(random.Random):
    """A seeded source of random choices. Having nothing to choose from is a `DeadEnd`."""

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def pick(self, options: Sequence[Item]) -> Item:
        if not options:
            raise DeadEnd
        return options[int(self.random() * len(options))]

    def favour(self, options: Sequence[Item]) -> Item:
        """Pick, leaning towards the first options."""
        if not options:
            raise DeadEnd
        return options[int(self.random() ** 1.5 * len(options))]

    def weighted(self, weights: Mapping[Item, float]) -> Item:
        """Pick a key by its weight. A weight of 0 rules it out."""
        if not any(weights.values()):
            raise DeadEnd
        return self.choices(list(weights), list(weights.values()))[0]

    def node(self, nodes: Ids) -> int:
        return int(nodes[self.pick(range(len(nodes)))])

    def expand(self, frame: str) -> str:
        """Choose among each `(this|that|)`."""
        return _ALTERNATIVES.sub(lambda match: self.pick(match[1].split("|")), frame)

    def say(self, section: str, **fields: object) -> str:
        frame = self.expand(self.pick(weighted_lines(_FRAMES, section)))
        # Words that follow a long phrase are hard to attach, so people mostly put it last.
        if any(str(value).count(" ") > 5 and f"{{{name}}} " in frame for name, value in fields.items()):
            frame = self.expand(self.pick(weighted_lines(_FRAMES, section)))
        return frame.format(**fields)


class PlainChooser(Chooser):
    """Always takes the first or likeliest option, which gives the plainest wording."""

    def random(self) -> float:
        return 0.0

    def chance(self, probability: float) -> bool:
        return probability > 0.5

    def weighted(self, weights: Mapping[Item, float]) -> Item:
        likeliest = max(weights.values())
        return self.pick([option for option, weight in weights.items() if weight == likeliest > 0])
