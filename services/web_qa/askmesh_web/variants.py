"""Pools wordings of one answer: "Bell" with "Alexander Graham Bell", a year with its full date."""

from collections.abc import Sequence
from dataclasses import dataclass

from askmesh_web.answer_types import date_parts
from askmesh_web.candidates import Candidate, Mention
from askmesh_web.windows import Window

# A more exact wording is shown in place of the likeliest if the reader favoured it in some window.
_FAVOURED = 0.5
_LONGEST_NAME = 4


@dataclass
class Scored:
    candidate: Candidate
    probability: float


def _is_name(candidate: Candidate) -> bool:
    words = candidate.text.split()
    return len(words) <= _LONGEST_NAME and all(word[0].isupper() and "," not in word for word in words)


def _is_fuller_name(full: Candidate, short: Candidate) -> bool:
    is_part = short.keys[-1] == full.keys[-1] and set(short.keys) <= set(full.keys)
    return is_part and _is_name(full) and _is_name(short)


def _refines(exact: Candidate, vague: Candidate, wants_person: bool) -> bool:
    """Only people go by their last name: "York" is not "New York"."""
    if parts := date_parts(vague.text):
        return parts <= date_parts(exact.text)
    return wants_person and _is_fuller_name(exact, vague)


def _are_variants(one: Candidate, other: Candidate, wants_person: bool) -> bool:
    return _refines(one, other, wants_person) or _refines(other, one, wants_person)


def merge_variants(scored: Sequence[Scored], wants_person: bool) -> list[Scored]:
    groups: list[list[Scored]] = []
    for each in sorted(scored, key=lambda each: -each.probability):
        may_join = wants_person or date_parts(each.candidate.text)
        for group in groups if may_join else ():
            # With every member, or "1876" would join two different days.
            if all(_are_variants(each.candidate, member.candidate, wants_person) for member in group):
                group.append(each)
                break
        else:
            groups.append([each])
    return sorted(map(_merged, groups), key=lambda each: -each.probability)


def _exactness(candidate: Candidate) -> int:
    return len(date_parts(candidate.text)) or min(len(candidate.keys), 2)


def _merged(group: list[Scored]) -> Scored:
    shown = group[0]
    # A name of two words gains little from a third, which is as often a title or a neighbour.
    if len(shown.candidate.keys) == 1 or date_parts(shown.candidate.text):
        likely = [shown, *(each for each in group if each.candidate.mentions[0].probability >= _FAVOURED)]
        shown = max(likely, key=lambda each: _exactness(each.candidate))
    joined = _joined([each.candidate for each in (shown, *group)])
    return Scored(joined, sum(each.probability for each in group))


def with_surname(candidate: Candidate, others: Sequence[Candidate]) -> Candidate:
    """A source that says "Bell" speaks for "Alexander Graham Bell" too."""
    return _joined([candidate, *(other for other in others if _is_fuller_name(candidate, other))])


def _joined(candidates: Sequence[Candidate]) -> Candidate:
    mentions: dict[Window, Mention] = {}
    for candidate in candidates:
        for mention in candidate.mentions:
            mentions.setdefault(mention.window, mention)
    return Candidate(list(mentions.values()))
