"""Writes names as people type them, and names that the graph lacks."""

import re
import string
from collections import defaultdict
from functools import cache, cached_property

from askmesh.backends.elements import NO_TYPE, Form, Kind
from askmesh.backends.graph import Graph
from askmesh.english.nouns import plural
from askmesh.english.words import name_key, without_suffix
from askmesh_teach.corpora.generated.choosing import Chooser, DeadEnd
from askmesh_teach.corpora.generated.description import Inflection
from askmesh_teach.corpora.generated.invention import invent
from askmesh_teach.corpora.generated.wordlists import listed, word_class, word_table

LONGEST_NAME = 60


def mistyped(text: str, chooser: Chooser) -> str:
    """Drop, swap, double or change one letter of a longer word, or spell it as it sounds."""
    words = list(re.finditer(r"[^\W\d_]{4,}", text))
    if not words:
        return text
    word = max((chooser.pick(words) for _ in range(2)), key=lambda match: len(match[0]))
    sounds = [pair for pair in map(str.split, listed("english", "alike sounds")) if pair[0] in word[0][1:]]
    if sounds and chooser.chance(0.25):
        right, wrong = chooser.pick(sounds)
        return text[: word.start() + 1] + text[word.start() + 1 :].replace(right, wrong, 1)
    at = chooser.randrange(word.start() + 1, word.end())
    here, following = text[at], text[at + 1 : min(at + 2, word.end())]
    other = chooser.pick("aeiou" if here in "aeiou" else string.ascii_lowercase)
    pair = chooser.pick((following, following, following + here, here + here + following, other + following))
    return text[:at] + pair + text[at + 1 + len(following) :]


class Namer:
    def __init__(self, graph: Graph, chooser: Chooser) -> None:
        self.graph = graph
        self.chooser = chooser
        self.stored = cache(self._stored)

    def _stored(self, node: int) -> str:
        name: str = self.graph.describe([node])[node].name
        return " ".join(name.replace("_", " ").split())

    def is_sayable(self, node: int) -> bool:
        if self.graph.kind(node) not in (Kind.ENTITY, Kind.TEXT):
            return False
        name = self.stored(node)
        if len(name) > LONGEST_NAME or "://" in name:
            return False
        # A row's key or first name is stored as a value, but only the row is found by it.
        return self.graph.names.is_called(node, name_key(name))

    @cached_property
    def other_names(self) -> dict[int, list[str]]:
        names = defaultdict(list)
        for key, node, form, _ in self.graph.names.aliases():
            if not key.isdigit() and len(key) <= LONGEST_NAME:
                names[node].append(key.upper() if form == Form.CODE and " " not in key else key)
        return dict(names)

    def _holders(self, words: str) -> set[int]:
        return self.graph.names.nodes_with_phrase(name_key(words))

    def written(self, node: int, sort: str, inflection: Inflection) -> str:
        chooser, name = self.chooser, self.stored(node)
        if sort == "code":
            return chooser.pick(self.other_names[node])
        if inflection is Inflection.PLURAL:
            if not name.replace(" ", "").isalpha():
                raise DeadEnd
            return plural(name.lower()) if chooser.chance(0.7) else plural(name)
        if (
            inflection is Inflection.ADJECTIVE
            and name.lower() in word_table("peoples")
            and chooser.chance(0.8)
        ):
            return word_table("peoples")[name.lower()][0]
        if chooser.chance(0.8):
            name = without_suffix(name)
        if chooser.chance(0.1) and node in self.other_names:
            return chooser.pick(self.other_names[node])
        if chooser.chance(0.13 if sort == "person" else 0.08):
            return self._part(node, name, sort)
        if chooser.chance(0.09) and not self._holders(slip := mistyped(name, chooser)):
            return slip
        return name

    def _part(self, node: int, name: str, sort: str) -> str:
        words = name.split()
        if len(words) < 2 or any(map(str.isdigit, name)):
            return name
        if sort == "person":
            part = words[-1] if self.chooser.chance(0.75) else words[0]
        else:
            part = " ".join(
                words[1:] if words[0].lower() == "the" else words[: self.chooser.randrange(1, len(words))]
            )
        is_whole_word = len(part) > 3 and part.split()[-1].lower() not in word_class("function words")
        if not is_whole_word or not part[-1].isalpha():
            return name
        return part if self._holders(part) == {node} else name

    def absent(self, node: int, sort: str) -> str:
        """A name for something like this node, which the graph lacks."""
        name = self.stored(node)
        if any(map(str.isdigit, name)):
            return self.near_miss(node, sort)
        if sort == "value":
            return self._unless_known(invent("<word>", self.chooser))
        return self._unless_known(invent(f"<{sort or 'thing'}>", self.chooser))

    def near_miss(self, node: int, sort: str) -> str:
        """This node's name with a number or one word changed."""
        chooser, name = self.chooser, without_suffix(self.stored(node))
        if numbers := list(re.finditer(r"\d+", name)):
            number = chooser.pick(numbers)
            changed = chooser.pick(
                (
                    f"{number[0]}{chooser.randrange(10)}",
                    "9" * len(number[0]),
                    invent("#", chooser) + number[0][1:],
                )
            )
            return self._unless_known(name[: number.start()] + changed + name[number.end() :])
        words, node_type = name.split(), self.graph.type_of(node)
        if len(words) < 2:
            return self._unless_known(f"{name} {invent('<sequel>', chooser)}")
        place = chooser.pick((0, -1))
        if words[place].lower() in word_class("function words") or len(words) > 4:
            raise DeadEnd
        if node_type != NO_TYPE and chooser.chance(0.6):
            donor = without_suffix(self.stored(chooser.node(self.graph.members(node_type)))).split()
        else:
            donor = invent("<word>" if sort == "value" else f"<{sort or 'thing'}>", chooser).split()
        if not donor or donor[place].lower() in word_class("function words"):
            raise DeadEnd
        words[place] = donor[place]
        return self._unless_known(" ".join(words))

    def _unless_known(self, name: str) -> str:
        if not name_key(name) or self._holders(name):
            raise DeadEnd
        return name
