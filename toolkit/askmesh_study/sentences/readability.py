"""askmesh's own index of difficulty, from 0 to 100, at the paper's four levels.

Each feature is placed between a value that we call easy and one that we call hard, and a level is the
mean of its features. The ends are chosen, not fitted to readers, so compare within one language.
"""

from statistics import fmean

from askmesh_study.sentences.features import Family, Profile

_EASY_AND_HARD: dict[Family, dict[str, tuple[float, float]]] = {
    "raw": {"sentence length": (5, 45), "word length": (3.5, 6.5)},
    "lexical": {"% content words": (30, 75), "% long words": (5, 50)},
    "morpho-syntactic": {"% prepositions": (0, 25), "% of verbs: participles": (0, 75)},
    "syntactic": {
        "clause length": (4, 25),
        "subordinate clauses": (0, 4),
        "longest link": (2, 25),
        "tree depth": (2, 10),
    },
}
LEVELS: dict[str, tuple[Family, ...]] = {
    "base": ("raw",),
    "lexical": ("raw", "lexical"),
    "syntactic": ("morpho-syntactic", "syntactic"),
    "global": ("raw", "lexical", "morpho-syntactic", "syntactic"),
}


def difficulty(profile: Profile) -> dict[str, float]:
    """Each level whose families the profile has."""
    return {
        level: fmean(
            100 * min(max((profile[family][name] - easy) / (hard - easy), 0), 1)
            for family in families
            for name, (easy, hard) in _EASY_AND_HARD[family].items()
        )
        for level, families in LEVELS.items()
        if profile.keys() >= set(families)
    }
