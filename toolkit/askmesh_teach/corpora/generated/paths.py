"""The words for a path of several steps, which people say as if it were one."""

from collections.abc import Mapping
from functools import cache

from askmesh.backends.elements import Kind
from askmesh.backends.local.moves import Path, reverse
from askmesh.english.nouns import head_word, singular
from askmesh_teach.corpora.generated.grammar import AGENTS
from askmesh_teach.corpora.generated.phrasebook import Phrasebook
from askmesh_teach.corpora.generated.wording import Wording
from askmesh_teach.corpora.generated.wordlists import word_class


class PathWords:
    def __init__(self, book: Phrasebook, extra: Mapping[int, Wording], literal: bool = False) -> None:
        """`extra` adds phrasings by relation; `literal` keeps to those of the labels themselves."""
        self._of_step = book.own_wording if literal else book.wording
        self.book, self._survey, self._extra = book, book.survey, extra
        self.wording = cache(self._wording)
        self.vocabulary = cache(self._vocabulary)

    def _vocabulary(self, step: int) -> frozenset[str]:
        """Every word, in the singular, that could point to a step or to what it leads to."""
        nouns = self.book.type_nouns(self._survey.far_end(step).type)
        return frozenset(map(singular, [*self.wording((step & ~1,)).words(), *" ".join(nouns).split()]))

    def _wording(self, path: Path) -> Wording:
        book = self.book
        if len(path) == 1:
            extra = self._extra.get(path[0] >> 1, Wording())
            return self._of_step(path[0]).mixed(extra.flipped() if path[0] & 1 else extra)
        if book.kind(path[-1]) > Kind.TEXT:
            return self.wording(path[-1:])
        if len(path) == 2 and book.kind(path[0]) is Kind.MEDIATOR:
            return self._through_mediator(path)
        return self._borrowed(path).merged(self._borrowed(reverse(path)).flipped())

    def _through_mediator(self, path: Path) -> Wording:
        book = self.book
        first, last = self.wording(path[:1]), self.wording(path[1:])
        if book.kind(path[1]) is Kind.TEXT:
            return last
        if book.kind(path[0] ^ 1) is Kind.TEXT:
            return first
        own = book.through(path)
        if not path[0] & 1 and self._is_main_end(path):
            own = first.merged(own)
        elif path[1] & 1 and self._is_main_end(reverse(path)):
            own = last.merged(own)
        roles = Wording(() if path[1] & 1 else last.nouns, first.inverse_nouns if path[0] & 1 else ())
        if own.verbs or own.inverse_verbs:
            return own.merged(Wording(roles.nouns[:1], roles.inverse_nouns[:1]))
        # What is said of the mediator holds of its other end: a voyage goes to a port, so its ship does.
        if book.step_sort(path[1]) == "place":
            return own.merged(roles._replace(verbs=last.verbs))
        if book.step_sort(path[0] ^ 1) == "place":
            return own.merged(roles._replace(inverse_verbs=first.inverse_verbs))
        return own.merged(roles._replace(verbs=first.verbs, inverse_verbs=last.inverse_verbs))

    def _is_main_end(self, path: Path) -> bool:
        """Whether a label that leads to a mediator, such as "spouse", speaks of what this path ends on."""
        book, survey = self.book, self._survey
        first, last = (book.wording(step) for step in path)
        if set(first.words()[:6]) & set(last.words()[:6]):
            return True
        middle = survey.holder(path[1], 0)
        return [s for s in book.graph.steps(middle) if book.kind(s) is Kind.ENTITY and s != path[0] ^ 1] == [
            path[1]
        ]

    def _borrowed(self, path: Path) -> Wording:
        """The words of the last hop, where they still make sense said of the path's start."""
        book = self.book
        cut = len(path) - (2 if len(path) > 2 and book.kind(path[-2]) is Kind.MEDIATOR else 1)
        skipped, last = path[:cut], self.wording(path[cut:])
        nouns = () if path[-1] & 1 else last.nouns
        if book.step_sort(path[-1]) == "place" and cut <= 2:
            # A product is from wherever its maker is, but was not born there.
            verbs = tuple(phrase for phrase in last.verbs if phrase in word_class("placings"))
            is_event = all(map(self._is_light, skipped))
            return Wording(nouns=nouns, verbs=last.verbs if is_event else verbs)
        start, middle = book.step_sort(path[0] ^ 1), book.step_sort(skipped[-1])
        is_mismatch = start == "place" or (start in AGENTS and middle not in AGENTS)
        if is_mismatch or not all(map(self._is_light, skipped)):
            return Wording()
        if self._is_containment(path[-1]):
            return Wording(nouns=nouns)
        return Wording(nouns=nouns, inverse_verbs=last.inverse_verbs)

    def _is_containment(self, step: int) -> bool:
        wording = self.wording((step,))
        return not word_class("containments").isdisjoint(wording.verbs + wording.inverse_verbs)

    def _is_light(self, step: int) -> bool:
        """Whether people leave this step unsaid: it is mere belonging, or only passes through a record."""
        book = self.book
        for way in (step, step ^ 1):
            noun = head_word(book.type_noun(self._survey.far_end(way).type))
            if book.kind(way) is Kind.MEDIATOR or noun in word_class("records"):
                return True
        return self._is_containment(step)
