"""Questions with "per" or "each". Moves give one figure, and never one for each group."""

from askmesh.backends.elements import Kind
from askmesh.backends.local.moves import Measure, Query, Total
from askmesh.english.nouns import plural
from askmesh_teach.corpora.generated import chains, totals
from askmesh_teach.corpora.generated.choosing import DeadEnd
from askmesh_teach.corpora.generated.comparisons import measure_path
from askmesh_teach.corpora.generated.walking import NAMED, Found, Walker


def figure_for_each(walker: Walker) -> tuple[str, None]:
    """As in "how many books per author"."""
    chooser, style = walker.chooser, walker.style
    found = walker.members() if chooser.chance(0.8) else chains.several(walker, narrowed=0)
    step = walker.hop(chooser.node(found.nodes), NAMED, avoid=found.way_back).path[-1]
    nouns = walker.wording((step,)).nouns + walker.book.type_nouns(walker.survey.far_end(step).type)
    group = style.favour(nouns)
    form = chooser.weighted({"count": 3, "has": 1.5, "figure": 3})
    if form == "has":
        return style.say("count for each", things=plural(found.things.head), group=group), None
    if form == "count":
        figure = walker.grammar.count_question(found.things)
    else:
        figure = totals.ask_overall(walker, walker.wording(_number(walker, found)))[0]
    return f"{figure} {style.say('for each', group=group)}", None


def mean_per_member(walker: Walker) -> tuple[str, Query]:
    """As in "the average price per book", which is one figure."""
    found = chains.several(walker, narrowed=0)
    path = _number(walker, found)
    member = walker.grammar.nominal(found.described(many=False).things)[0]
    text = walker.style.say("mean per", noun=walker.style.favour(walker.wording(path).nouns), member=member)
    return text, (*found.query, Total(Measure.MEAN, path))


def _number(walker: Walker, found: Found) -> tuple[int, ...]:
    path, _ = measure_path(walker, walker.chooser.node(found.nodes))
    if walker.book.kind(path[0]) is not Kind.NUMBER:
        raise DeadEnd
    return path
