"""The degrees of adjectives."""

import re

from askmesh.english.verbs import suffixed

_IRREGULAR = """
    good/better/best bad/worse/worst far/farther/farthest little/less/least well-paid/better-paid/best-paid
    highly-paid/higher-paid/highest-paid low-paid/lower-paid/lowest-paid well-rated/better-rated/best-rated
    highly-rated/higher-rated/highest-rated low-rated/lower-rated/lowest-rated
    badly-rated/worse-rated/worst-rated well-selling/better-selling/best-selling
    long-serving/longer-serving/longest-serving high-grossing/higher-grossing/highest-grossing
    high-ranked/higher-ranked/highest-ranked low-ranked/lower-ranked/lowest-ranked
    high-priced/higher-priced/highest-priced low-priced/lower-priced/lowest-priced
    well-stocked/better-stocked/best-stocked simple/simpler/simplest quiet/quieter/quietest
    long-lived/longer-lived/longest-lived high-scoring/higher-scoring/highest-scoring"""
_DEGREES = {base: (more, most) for base, more, most in (each.split("/") for each in _IRREGULAR.split())}


def graded(adjective: str) -> tuple[str, str]:
    """The comparative and the superlative."""
    if adjective in _DEGREES:
        return _DEGREES[adjective]
    syllables = len(re.findall("[aeiouy]+", adjective.removesuffix("e")))
    if " " not in adjective and (syllables == 1 or (syllables == 2 and adjective.endswith(("y", "ow")))):
        return suffixed(adjective, "er"), suffixed(adjective, "est")
    return f"more {adjective}", f"most {adjective}"
