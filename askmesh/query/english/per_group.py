"""A figure of the figures of groups: "the average number of orders per customer"."""

from dataclasses import replace

from askmesh.query.english.describe import phrase_for, value_of
from askmesh.query.english.phrases import Phrase
from askmesh.query.english.values import COUNTS, named
from askmesh.query.nodes import Column, Figure, Output, Select
from askmesh.query.scopes import figures


def per_group(query: Select, source: Phrase) -> Phrase | None:
    """None if the query is not just that. `source` is the phrase for its source."""
    match query:
        case Select(
            Select(groups=(_,), having=None, places=0, rank=1, distinct=False) as inner,
            (Figure(aggregate, Output(place), None) as figure,),
            where=None,
            groups=(),
            having=None,
        ) if aggregate not in COUNTS and figures([inner.columns[place]]):
            name = value_of(figure, source)
            word = name.noun.removesuffix(source.columns[place].noun).strip()
            words = f"the {word}{' of the' * (' ' in word)} {_of_each(inner, place)}"
            return replace(name.emptied(), many=False, names=(words,), is_nested=True, columns=(name,))
    return None


def _of_each(grouped: Select, place: int) -> str:
    """Such as "number of orders per customer"."""
    (group,), row = grouped.groups, replace(phrase_for(grouped.source).emptied(), many=True)
    whole = phrase_for(Select(grouped.source, (grouped.columns[place],), grouped.where))
    words = whole.definite().removeprefix("the ")
    if not grouped.where:
        words = words.removesuffix(f" of {row.definite()}") if group == Column() else words
        words = words.replace(" of all ", " of the ")
    ending = ", including those with none" * grouped.with_empty
    return f"{words}{',' * bool(grouped.where)} per {named(group, row)}{ending}"
