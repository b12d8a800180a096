"""How fast a topic's premises bring new words: the growth rate of Singh et al. 2021."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from math import prod
from typing import NamedTuple

from askmesh.english.pipeline import english
from askmesh_gateway.review.arguments import NewArgument

OVERALL_SAMPLE = 300


class Growth(NamedTuple):
    premises: int
    rate: float


# The paper's Table 1: its five highest topics, then its five lowest.
PUBLISHED = {
    "we should abolish the olympic games": Growth(204, 2.68),
    "we should ban missionary work": Growth(218, 2.57),
    "we should ban the church of scientology": Growth(195, 2.50),
    "we should abolish safe spaces": Growth(194, 2.34),
    "we should oppose collectivism": Growth(225, 2.27),
    "we should fight urbanization": Growth(202, 1.45),
    "we should abolish zoos": Growth(198, 1.41),
    "we should introduce compulsory voting": Growth(205, 1.37),
    "we should ban whaling": Growth(217, 1.36),
    "the use of public defenders should be mandatory": Growth(218, 1.25),
}
PUBLISHED_OVERALL = Growth(OVERALL_SAMPLE, 2.92)


def published(topic: str) -> Growth | None:
    return PUBLISHED.get(topic.lower())


def growth(premises: Sequence[frozenset[str]], sample: int | None = None) -> Growth:
    """New words for each premise added to a random half of them, or of a random sample of them.

    The paper averages over repeated draws. This is that average's exact limit, so it needs no seed.
    """
    size = min(sample or len(premises), len(premises))
    holders = Counter(Counter(word for premise in premises for word in premise).values())

    def vocabulary(drawn: int) -> float:
        def is_missed(held: int) -> float:
            return prod(max(1 - held / (len(premises) - earlier), 0) for earlier in range(drawn))

        return sum(words * (1 - is_missed(held)) for held, words in holders.items())

    return Growth(size, (vocabulary(size) - vocabulary(size // 2)) / (size - size // 2))


def lemmas_by_topic(
    arguments: Sequence[NewArgument], progress: Callable[[str, float], None]
) -> dict[str, list[frozenset[str]]]:
    topics = defaultdict(list)
    for done, (argument, words) in enumerate(
        zip(arguments, _lemmas(each.premise for each in arguments), strict=True)
    ):
        progress("Finding lemmas", done / len(arguments))
        topics[argument.topic].append(words)
    return topics


def _lemmas(texts: Iterable[str]) -> Iterable[frozenset[str]]:
    for parsed in english("parser", "ner").pipe(texts):
        yield frozenset(word.lemma_.lower() for word in parsed if not (word.is_punct or word.is_space))
