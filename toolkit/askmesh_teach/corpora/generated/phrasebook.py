"""How to say each relation and type of one graph. Everything is worked out on first use."""

from collections import Counter
from collections.abc import Mapping
from functools import cache

from askmesh.backends.elements import NO_TYPE, Kind
from askmesh.backends.graph import Graph
from askmesh.backends.local.moves import Path
from askmesh.backends.survey import LARGE_SCHEMA
from askmesh.english.nouns import head_word, plural, singular
from askmesh.english.words import identifier_words
from askmesh_teach.corpora.generated import lexicon
from askmesh_teach.corpora.generated.lexicon import Concept
from askmesh_teach.corpora.generated.morphology import read_label, tidy
from askmesh_teach.corpora.generated.wording import Wording, pole_words, role_words
from askmesh_teach.corpora.generated.wordlists import content_words, word_class

MOST_CUES = 24


class Phrasebook:
    def __init__(self, graph: Graph, true_nouns: Mapping[int, str] | None = None) -> None:
        """`true_nouns` says what the members of unlabelled types are, which must otherwise be guessed."""
        self.graph = graph
        self._true_nouns = true_nouns or {}
        self.survey = graph.survey
        self.kind = cache(self._kind)
        self.own_wording = cache(self._own_wording)
        self.wording = cache(self._wording)
        self.type_nouns = cache(self._type_nouns)
        self.type_sort = cache(self._type_sort)
        self.main_date = cache(self._main_date)
        self._concept = cache(self._find_concept)

    def relation_cues(self, relation: int) -> list[str]:
        """Words that signal a relation beyond those of its label, best first."""
        own = self.graph.relations[relation].label.lower().split()
        return [word for word in self.wording(2 * relation).words() if word not in own][:MOST_CUES]

    def pole_cues(self, relation: int) -> tuple[list[str], list[str]]:
        """Words for the high end of a number or date (or for a true flag), and for the low end.

        A link's two ends are its subject and its object. Their words tell "who pays X" from "whom X pays".
        """
        wording = self.wording(2 * relation)
        if self.kind(2 * relation) is Kind.ENTITY and not self.graph.profile.is_open_domain:
            return role_words(wording.flipped()), role_words(wording)
        if self.kind(2 * relation) is Kind.BOOLEAN:
            return content_words(" ".join(wording.high)), content_words(" ".join(wording.low))
        return pole_words(wording.high), pole_words(wording.low)

    def type_cues(self, node_type: int) -> list[str]:
        own = self._type_label(node_type).split()
        words = content_words(" ".join(self.type_nouns(node_type)))
        return [word for word in dict.fromkeys(words) if word not in own][:MOST_CUES]

    def type_noun(self, node_type: int) -> str:
        """A singular noun for a type; "thing" if nothing suggests one."""
        return (*self.type_nouns(node_type), "thing")[0]

    def step_sort(self, step: int) -> str:
        """Whether a step leads to a person, group, place or thing; '' if nothing tells."""
        if sort := self.type_sort(self.survey.far_end(step).type):
            return sort
        concept = self._step_concept(step)
        nouns = (*self.own_wording(step).nouns[:1], concept.object if concept else "")
        return next(filter(None, map(lexicon.sort_of, nouns)), "")

    def through(self, path: Path) -> Wording:
        """What a mediator's own name says of the hop through it: an employment is working somewhere."""
        mediator = self._type_label(self.survey.far_end(path[0]).type)
        ends = [self.type_noun(self.survey.far_end(step).type) for step in (path[0] ^ 1, path[1])]
        concept = lexicon.match((f"{head_word(mediator)} link",), Kind.ENTITY, "", "")
        if not concept:
            # What the two ends would be to each other if they were linked directly.
            ways = [
                lexicon.match((ends[1],), Kind.ENTITY, *ends),
                lexicon.match((ends[0],), Kind.ENTITY, *ends[::-1]),
            ]
            pairs = zip(ways, ends, strict=True)
            concept = next(
                (way for way, subject in pairs if way and lexicon.fit(way.subject, subject) > 0.5), None
            )
        if not concept:
            return Wording()
        fits = {
            way: (lexicon.fit(way.subject, ends[0]), lexicon.fit(way.object, ends[1]))
            for way in (concept, concept.flipped())
        }
        best = max(fits, key=lambda way: sum(fits[way]))
        return best.wording if sum(fits[best]) > 0 and min(fits[best]) > -1 else Wording()

    def _type_label(self, node_type: int) -> str:
        return "" if node_type == NO_TYPE else identifier_words(self.graph.types[node_type].label)

    def _kind(self, step: int) -> Kind:
        """The kind of node that a step leads to, taking a column of years as dates."""
        end = self.survey.far_end(step)
        if end.years:
            label = tidy(self.graph.relations[step >> 1].label, Kind.DATE)[0]
            if (
                "year" in label
                or read_label(label, Kind.DATE).verbs
                or lexicon.match((label,), Kind.DATE, "", "")
            ):
                return Kind.DATE
        return end.kind

    def _own_wording(self, step: int) -> Wording:
        """What the label and the user's synonyms say."""
        if step & 1:
            return self.own_wording(step ^ 1).flipped()
        relation, kind = self.graph.relations[step >> 1], self.kind(step)
        labels = [tidy(label, kind) for label in (relation.label, *relation.synonyms)]
        return Wording().merged(*(read_label(label, kind)._replace(units=units) for label, units in labels))

    def _main_date(self, node_type: int) -> int | None:
        """The step to the date that "in 1998" or "the latest" means when nothing more is said."""
        dates = [step for step in self.survey.type_steps(node_type) if self.kind(step) is Kind.DATE]
        if self.type_sort(node_type) == "person" or not dates:
            return None
        firsts = [
            [self.graph.value(end) for end in self.graph.ends(node, step)[:1]]
            for node in self.graph.members(node_type)[:1]
            for step in dates
        ]
        return min(zip(firsts, dates, strict=True), key=lambda pair: pair[0] or [float("inf")])[1]

    def _find_concept(self, relation: int, may_guess: bool = True) -> tuple[Concept | None, bool]:
        """The relation's concept, and whether its whole label names it rather than one word of it.

        Nouns for unlabelled types are guessed from concepts found without `may_guess`, and then refine them.
        """
        step, kind = 2 * relation, self.kind(2 * relation)
        types = [self.survey.far_end(way).type for way in (step ^ 1, step)]
        subject, target = (
            (*self.type_nouns(each), "")[0] if may_guess else self._type_label(each) for each in types
        )
        subject = self._type_label(types[0]) or self.graph.relations[relation].owner or subject
        label, own = tidy(self.graph.relations[relation].label, kind)[0], self.own_wording(step)
        whole = (
            f"{subject} {label}",
            label,
            label.removeprefix(f"{subject} "),
            *own.nouns,
            *own.verbs,
            *own.counted,
        )
        if label == "length" and not word_class("time units").isdisjoint(own.units):
            whole = ("duration",)
        if concept := lexicon.match(whole, kind, subject, target):
            # The verb "mentors" is spelt as the noun is, but whoever mentors is the other's mentor.
            is_doer = own.verbs == (label,) and singular(label) in concept.wording.nouns[:1]
            return concept.flipped() if is_doer and kind is Kind.ENTITY and not own.nouns else concept, True
        if concept := lexicon.match(own.inverse_nouns + own.inverse_verbs, kind, target, subject):
            return concept.flipped(), True
        parts = [word for word in label.split()[:1] if word in word_class("directions")]
        parts += [head_word(noun) for noun in own.nouns]
        if kind > Kind.TEXT:
            parts += content_words(label)
        elif kind is Kind.ENTITY and self.survey.far_end(step).type != types[0]:
            parts.append(target)
        parts += [phrase.replace(" at", " in") for phrase in own.verbs if phrase.endswith(" at")]
        telling = [part for part in parts if part not in word_class("weak heads")]
        found = (lexicon.match((part,), kind, subject, target) for part in telling)
        # One word is weak evidence: a fund's managing partner is nobody's sweetheart.
        suited = (
            each
            for each in found
            if each and (kind > Kind.TEXT or lexicon.fit(each.subject, subject) >= -0.1)
        )
        return next(suited, None), False

    def _step_concept(self, step: int, may_guess: bool = True) -> Concept | None:
        concept = self._concept(step >> 1, may_guess)[0]
        return concept.flipped() if concept and step & 1 else concept

    def _wording(self, step: int) -> Wording:
        if step & 1:
            return self.wording(step ^ 1).flipped()
        own = self.own_wording(step)
        concept, is_whole = self._concept(step >> 1)
        borrowed = concept.wording.without(self._taken(step, is_whole)) if concept else Wording()
        if not is_whole:
            borrowed = borrowed._replace(nouns=borrowed.nouns[:3])
        if own.units:
            borrowed = borrowed._replace(units=(), counted=())
        wording = own.merged(borrowed)
        known_as = self.type_noun(self.survey.far_end(step ^ 1).type)
        wording = wording._replace(idioms=tuple(idiom.replace("@", known_as) for idiom in wording.idioms))
        if self.kind(step) is Kind.DATE and not wording.high:
            wording = wording._replace(high=("late", "recent"), low=("early",))
        return wording

    def _taken(self, step: int, is_whole: bool) -> set[str]:
        """Phrases that another relation of the same subjects has a better claim to."""
        if len(self.graph.relations) > LARGE_SCHEMA:
            return set()
        taken: set[str] = set()
        for other in self.survey.type_steps(self.survey.far_end(step ^ 1).type):
            if other != step and not other & 1:
                concept, is_other_whole = self._concept(other >> 1)
                better = concept.wording if concept and is_other_whole and not is_whole else Wording()
                if concept and not is_other_whole and not is_whole:
                    better = concept.wording._replace(high=(), low=())  # Neither has the better claim.
                taken.update(*self.own_wording(other).merged(better)[:-1])
        return taken

    def _usual_nouns(self, node_type: int) -> Counter[str]:
        """What the relations around a type's members suggest that they are."""
        votes: Counter[str] = Counter()
        for place, step in enumerate(self.survey.type_steps(node_type)[:12]):
            concept = self._step_concept(step, may_guess=False)
            if step & 1 and (roles := self.own_wording(step ^ 1).nouns):
                votes[roles[0]] += 12 - place
            if concept and concept.subject not in word_class("vague nouns"):
                votes[concept.subject] += 13 - place
        del votes[""]
        return votes

    def _type_nouns(self, node_type: int) -> tuple[str, ...]:
        if node_type == NO_TYPE:
            return ()
        label = self._true_nouns.get(node_type) or self._type_label(node_type)
        own = [label, *self.graph.types[node_type].synonyms]
        nouns = [singular(noun) for noun in own if noun]
        nouns = nouns or [noun for noun, _ in self._usual_nouns(node_type).most_common(1)]
        if nouns and (known := lexicon.noun_class(nouns[0])):
            others = {
                word
                for other in self.graph.types[:LARGE_SCHEMA]
                for word in (other.label, plural(other.label))
            }
            nouns += [noun for noun in known.synonyms if noun not in others]
        return tuple(dict.fromkeys(nouns))

    def _type_sort(self, node_type: int) -> str:
        if node_type == NO_TYPE:
            return ""
        if sort := next(filter(None, map(lexicon.sort_of, self.type_nouns(node_type))), ""):
            return sort
        usual = self._usual_nouns(node_type).most_common(2)
        return next(filter(None, (lexicon.sort_of(noun) for noun, _ in usual)), "")
