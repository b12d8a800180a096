"""What the scorer knows about each candidate: its votes, its neighbours, its shape and its context."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from askmesh_web.answer_types import DATE, NUMBER, date_parts
from askmesh_web.candidates import Candidate, Mention, count_sources
from askmesh_web.matching import Matcher
from askmesh_web.reader import Extraction
from askmesh_web.scorer import Features
from askmesh_web.terms import FUNCTION_WORDS, stem
from askmesh_web.variants import with_surname
from askmesh_web.windows import Window

_NAME_BEFORE = re.compile(r"(?:\b(?!The |In |A )[A-Z][\w.]*[ -]|\d[ -–])$")
_NAME_AFTER = re.compile(r"[ -](?:[A-Z]|\d)|, \d{4}|–\d")
_PLACE_BEFORE = re.compile(r"\b(?:in|at|from|near|on|to)(?: the)? $", re.IGNORECASE)
_TITLE = re.compile(r"(?:Dr|Mr|Mrs|Ms|Miss|Prof|President)\b")
_NEXT_WORDS = re.compile(r" (\w+)(?: (\w+))?(?: (\w+))?")
_FIRST_RESULTS = 3


def _log(value: float) -> float:
    return math.log(value + 0.003)


def _votes(mentions: Sequence[Mention], weight: Callable[[Mention], float]) -> float:
    """Each source votes once, however many of its copies and parts were found."""
    if len(mentions) == 1:
        return weight(mentions[0])
    by_source: dict[int, float] = {}
    for mention in mentions:
        by_source[mention.window.source] = max(by_source.get(mention.window.source, 0), weight(mention))
    return sum(by_source.values())


def _weighted_votes(mentions: Sequence[Mention], shares: Mapping[Window, float]) -> float:
    return _votes(mentions, lambda each: each.probability * shares[each.window])


def _shares(scores: Mapping[Window, float], temperature: float) -> dict[Window, float]:
    top = max(scores.values())
    weights = {window: math.exp((score - top) / temperature) for window, score in scores.items()}
    return {window: weight / sum(weights.values()) for window, weight in weights.items()}


@dataclass
class Described:
    """What holds of a question's candidates in every round of reading."""

    shapes: dict[str, Features] = field(default_factory=dict)
    nearness: dict[tuple[Window, int, int], float] = field(default_factory=dict)


class Describer:
    def __init__(
        self,
        matcher: Matcher,
        priors: Mapping[Window, float],
        extractions: Mapping[Window, Extraction],
        earlier: Described,
    ) -> None:
        self._matcher = matcher
        self._earlier = earlier
        self._extractions = extractions
        self._prior = _shares(priors, 1)
        self._weightings = {
            "equal": _shares(dict.fromkeys(extractions, 0), 1),
            "prior": _shares({window: priors[window] for window in extractions}, 1),
            "strength": _shares({window: each.strength for window, each in extractions.items()}, 3),
            "margin": _shares({window: each.strength - each.null for window, each in extractions.items()}, 4),
        }
        self._sources = len({window.source for window in priors})
        keys = [word.key for word in matcher.words]
        self._deed = (
            stem(keys[1]) if keys[1:] and keys[0] == "who" and keys[1] not in FUNCTION_WORDS else None
        )

    def describe(self, candidates: Sequence[Candidate]) -> list[Features]:
        setting = self._setting()
        pooled = [
            with_surname(each, candidates) if self._matcher.wants_person else each for each in candidates
        ]
        shapes = self._earlier.shapes
        shapes |= {each.text: self._shape(each) for each in pooled if each.text not in shapes}
        rows = [
            {**setting, **self._reading(each), **self._redundancy(each), **self._standing(each)}
            | shapes[each.text]
            for each in pooled
        ]
        votes = [math.exp(row["votes by prior"]) for row in rows]
        word_sets = [set(candidate.keys) - FUNCTION_WORDS or set(candidate.keys) for candidate in candidates]
        for row, words, own in zip(rows, word_sets, votes, strict=True):
            related = [(other, vote) for other, vote in zip(word_sets, votes, strict=True) if words & other]
            overlap = sum(vote * len(words & other) / len(words | other) for other, vote in related)
            row |= {
                "votes for longer": _log(sum(vote for other, vote in related if words < other)),
                "votes for shorter": _log(sum(vote for other, vote in related if words > other)),
                "votes by overlap": _log(overlap),
                "share of related": own / sum(vote for _, vote in related),
                "behind the best": math.log(own / max(votes)),
            }
        return rows

    def _setting(self) -> Features:
        matcher = self._matcher
        margin = max(each.strength - each.null for each in self._extractions.values())
        absent = {term for term, count in matcher.holders.items() if not count}
        return {f"wants {name}": share for name, share in matcher.types.items()} | {
            "sources": math.log(self._sources),
            "read": math.log(len(self._extractions)),
            "terms": math.log(1 + len(matcher.weights)),
            "terms absent": matcher.coverage(absent),
            "name unknown": bool(matcher.unknown_name),
            "best margin": margin,
            "all say none": min(margin, 0),
            "little is covered": min(
                max(matcher.features[each]["coverage"] for each in self._extractions), 0.5
            ),
        }

    def _reading(self, candidate: Candidate) -> Features:
        read = [mention for mention in candidate.mentions if mention.probability]
        best = max(
            read, key=lambda each: math.log(each.probability) + self._extractions[each.window].strength / 3
        )
        extraction = self._extractions[best.window]
        sentence = self._matcher.sentence_at(best.window, best.start)
        votes = {
            f"votes by {name}": _log(_weighted_votes(read, shares))
            for name, shares in self._weightings.items()
        }
        return (
            votes
            | {f"window {name}": value for name, value in self._matcher.features[best.window].items()}
            | {
                "probability": read[0].probability,
                "log probability": _log(best.probability),
                "strength": extraction.strength,
                "margin": extraction.strength - extraction.null,
                "says none": min(extraction.strength - extraction.null, 0),
                "lacks the focus": not best.window.all_stems.issuperset(self._matcher.focus[:1]),
                "is of a namesake": self._matcher.has_namesake(best.window),
                "crosses sentences": best.end > sentence.end,
                "firsts": _votes(read, lambda each: each.probability > 0.4),
                "coverage of sentence": sentence.coverage,
                "nearness": self._nearness(best),
                "is cut off": best.end == len(best.window.text)
                or best.window.text.startswith(" ...", best.end),
            }
        )

    def _nearness(self, mention: Mention) -> float:
        """The weight of the question's terms, each fading with its distance from the mention."""
        place, known = (mention.window, mention.start, mention.end), self._earlier.nearness
        if place in known:
            return known[place]
        nearest: dict[str, float] = {}
        for term, word in self._matcher.terms_in(mention.window):
            if (gap := max(word.start - mention.end, mention.start - word.end)) >= 0:
                nearest[term] = max(nearest.get(term, 0), 1 / (1 + gap / 30))
        known[place] = sum(self._matcher.weights[term] * closeness for term, closeness in nearest.items())
        return known[place]

    def _redundancy(self, candidate: Candidate) -> Features:
        mentions = candidate.mentions
        contexts = [(each.window.text[max(each.start - 24, 0) : each.start], each) for each in mentions]
        sources = count_sources(mentions)
        unread = [mention for mention in mentions if mention.window not in self._extractions]
        passed_over = sum(each.window in self._extractions and each.probability < 0.02 for each in mentions)
        partial = sum(
            bool(_NAME_BEFORE.search(before) or _NAME_AFTER.match(each.window.text, each.end))
            for before, each in contexts
        )
        return {
            "mentions": math.log(sources),
            "share of sources": sources / self._sources,
            "mentions by prior": _log(_votes(mentions, lambda each: self._prior[each.window])),
            "mentions by nearness": _log(_votes(mentions, self._nearness)),
            "unread mentions": math.log1p(len(unread)),
            "passed over": passed_over / len(mentions),
            "in first result": any(each.window.rank == 0 for each in mentions) * self._matcher.is_ranked,
            "part of a name": partial / len(mentions),
            "place fits": self._matcher.types["place"]
            * sum(bool(_PLACE_BEFORE.search(before)) for before, _ in contexts)
            / len(mentions),
        }

    def _standing(self, candidate: Candidate) -> Features:
        """Where it stands among the results, and whether it stands as the doer that "who" asks for."""
        mentions, is_ranked = candidate.mentions, self._matcher.is_ranked
        doer = acts_as = bracketed = 0
        for mention in mentions if self._deed else ():
            text = mention.window.text
            following = match.groups("") if (match := _NEXT_WORDS.match(text, mention.end)) else ("",)
            doer += self._deed in set(map(stem, following[:2])) and "by" not in following
            acts_as += following[0] == "as"
            bracketed += text.endswith("(", 0, mention.start) and text.startswith(")", mention.end)
        return {
            "in first results": _votes(mentions, lambda each: each.window.rank < _FIRST_RESULTS) * is_ranked,
            "mentions by rank": math.log(_votes(mentions, lambda each: 1 / (1 + each.window.rank)))
            * is_ranked,
            "vote of first result": _votes(mentions, lambda each: each.probability * (each.window.rank == 0))
            * is_ranked,
            "opens a text": any(each.start == 0 for each in mentions),
            "is the doer": math.log1p(doer),
            "acts as": math.log1p(acts_as),
            "is bracketed": math.log1p(bracketed),
        }

    def _shape(self, candidate: Candidate) -> Features:
        text, keys, wants = candidate.text, candidate.keys, self._matcher.types
        terms = [stem(key) for key in keys if key not in FUNCTION_WORDS] or keys
        words = [word for word in text.split() if word.lower() not in FUNCTION_WORDS] or [text]
        capitals = sum(word[0].isupper() for word in words) / len(words)
        has_date, has_number = bool(DATE.search(text)), bool(NUMBER.search(text))
        is_name = capitals == 1 and not has_number
        amount = wants["count"] + wants["quantity"]
        asked = sum(term in self._matcher.weights for term in terms) / len(terms)
        parts = len(date_parts(text))
        return {
            "words": math.log(len(keys)),
            "one word": len(keys) == 1,
            "is long": len(text) > 50,
            "capitals": capitals,
            "is year": parts == 1,
            "is full date": parts == 3,
            "has comma": ", " in text and not parts,
            "has and": "and" in keys or "&" in text,
            "place with region": wants["place"] * (", " in text),
            "several people": wants["person"] * ("and" in keys),
            "has title": bool(_TITLE.match(text)),
            "repeats a name": not self._matcher.names.isdisjoint(terms),
            "has bracket": bool(re.search(r'[(\[“";:]|\.\.\.', text)),
            "function words": 1 - len(terms) / len(keys),
            "loose end": keys[0] in FUNCTION_WORDS or keys[-1] in FUNCTION_WORDS,
            "in question": asked,
            "all in question": asked == 1,
            "has focus": any(term in self._matcher.focus[:1] for term in terms),
            "date fits": wants["date"] * (2 * has_date - 1),
            "year fits": (self._matcher.focus[:1] == ["year"]) * (2 * (parts == 1) - 1),
            "number fits": amount * (2 * (has_number and not parts) - 1),
            "bare count": wants["count"] * (len(keys) == 1),
            "name fits": (wants["person"] + wants["group"] + wants["place"]) * (2 * is_name - 1),
            "full name fits": wants["person"] * (is_name and len(keys) in (2, 3)),
            "stray number": (1 - amount - wants["date"]) * has_number,
        }
