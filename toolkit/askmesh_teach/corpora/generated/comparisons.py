"""Clauses that compare a number or date with a bound, or with another thing's."""

from askmesh.backends.elements import Kind
from askmesh.backends.local.moves import Comparator, Path
from askmesh.english.adjectives import graded
from askmesh.english.nouns import indefinite
from askmesh_teach.corpora.generated.choosing import DeadEnd
from askmesh_teach.corpora.generated.description import Clause
from askmesh_teach.corpora.generated.quantities import Bound, date_bound, number_bound
from askmesh_teach.corpora.generated.verbs import Verb, being, having, verb
from askmesh_teach.corpora.generated.walking import MEASURES, Walker
from askmesh_teach.corpora.generated.wording import Wording


def measure_path(walker: Walker, witness: int) -> tuple[Path, float]:
    """A number or date of this node's own, and its value."""
    steps = [step for step in walker.graph.steps(witness) if walker.book.kind(step) in MEASURES]
    step = walker.chooser.pick(steps)
    return (step,), walker.graph.value(walker.chooser.node(walker.graph.ends(witness, step)))


def comparison(walker: Walker, step: int, value: float) -> tuple[Bound, Clause]:
    wording = walker.wording((step,))
    if walker.book.kind(step) is Kind.DATE:
        bound = date_bound(value, walker.survey.far_end(step).kind is Kind.NUMBER, walker.style)
        return bound, date_clause(walker, wording, bound)
    bound = number_bound(value, walker.style, () if wording.counted else wording.units)
    return bound, number_clause(walker, wording, bound)


def date_clause(walker: Walker, wording: Wording, bound: Bound) -> Clause:
    style = walker.style
    if wording.verbs and style.chance(0.85):
        return Clause(verb(style.favour(wording.verbs)).bare().taking(bound.text))
    if bound.text.startswith("in ") and style.chance(0.3):
        return Clause(being(f"from {bound.text[3:]}"))
    noun = style.favour(wording.nouns)
    return Clause(having(f"{indefinite(noun)} {bound.text}"), whose=f"whose {noun} is {bound.text}")


def number_clause(walker: Walker, wording: Wording, bound: Bound) -> Clause:
    style = walker.style
    adjectives = {Comparator.ABOVE: wording.high, Comparator.BELOW: wording.low}.get(bound.comparator, ())
    form = style.weighted(
        {
            "noun": (1 if wording.counted else 3) * bool(wording.nouns),
            "verb": 3 * bool(wording.verbs),
            "counted": 5 * bool(wording.counted),
            "adjective": (0.3 if wording.counted else 2.5) * bool(adjectives),
        }
    )
    if form == "verb":
        said = verb(style.favour(wording.verbs))
        return Clause((said.bare() if said.preposition == "at" else said).taking(bound.text))
    if form == "counted":
        amount = bound.counting if style.chance(0.5) else bound.text
        return Clause(having(f"{amount} {style.favour(wording.counted)}"))
    if form == "adjective":
        amount = " ".join((bound.amount, *wording.counted[:1]))
        return Clause(being(f"{graded(style.favour(adjectives))[0]} than {amount}"))
    noun = style.favour(wording.nouns)
    of = (
        ""
        if bound.text.startswith(("above", "below", "between", "greater", "higher", "lower"))
        else style.pick(("of", "of", ""))
    )
    said_noun = style.pick((indefinite(noun), indefinite(noun), noun))
    return Clause(having(f"{said_noun} {of} {bound.text}"), whose=f"whose {noun} is {bound.text}")


def own_comparison(walker: Walker, step: int, other: int, higher: bool) -> Clause:
    """Compare two values of one thing: "was finished after its deadline"."""
    style, wording = walker.style, walker.wording((step,))
    is_date = walker.book.kind(step) is Kind.DATE
    beyond = style.say((("under its", "over its"), ("before its", "after its"))[is_date][higher])
    bound = f"{beyond} {style.favour(walker.wording((other,)).nouns)}"
    if is_date:
        return date_clause(walker, wording, Bound(Comparator.WITHIN, 0, 0, bound))
    if wording.counted and style.chance(0.4):
        amount = f"{'more' if higher else 'fewer'} {style.favour(wording.counted)}"
        return Clause(having(f"{amount} than {style.favour(walker.wording((other,)).nouns)}"))
    noun = style.favour(wording.nouns)
    return Clause(having(f"{style.pick((noun, indefinite(noun)))} {bound}"), whose=f"whose {noun} is {bound}")


def exceeding(walker: Walker, step: int, higher: bool, rival: str) -> Verb:
    """Say "is heavier than X"; with no rival, just "is heavier"."""
    style, wording = walker.style, walker.wording((step,))
    is_date = walker.book.kind(step) is Kind.DATE
    adjectives = [word for word in (wording.high if higher else wording.low) if word not in ("early", "late")]
    than = f"than {rival}" if rival else ""
    form = style.weighted(
        {
            "adjective": 4 * bool(adjectives),
            "verb": 3 * bool(wording.verbs),
            "counted": 4 * bool(wording.counted),
            "noun": 2 * bool(wording.nouns),
        }
    )
    more = "more" if higher else "less"
    if form == "adjective":
        return being(f"{graded(style.favour(adjectives))[0]} {than}")
    if form == "counted":
        return having(f"{more if higher else 'fewer'} {style.favour(wording.counted)} {than}")
    if form == "noun":
        degree = style.say(
            f"{'later' if higher else 'earlier'}" if is_date else "higher" if higher else "lower"
        )
        return having(
            f"{indefinite(degree) if rival else f'the {degree}'} {style.favour(wording.nouns)} {than}"
        )
    said = verb(style.favour(wording.verbs))
    if not is_date:
        if "_" in said.rest:
            raise DeadEnd
        return said.taking(f"{more} {than}")
    if rival and style.chance(0.6):
        return said.bare().taking(f"{'after' if higher else 'before'} {rival}")
    return said.bare().taking(f"{'later' if higher else 'earlier' if rival else 'first'} {than}")
