"""Names that mean the same, where no rule of spelling leads from one to another."""

import re

_GROUPS = """
    us, usa, united states, united states of america, america, american, americans
    uk, gb, united kingdom, britain, great britain, british
    nyc, new york, new york city
    uae, united arab emirates
    netherlands, holland, dutch
    f, female, females, woman, women, girl, girls, lady, ladies
    m, male, males, man, men, boy, boys
    cancelled, canceled, cancellation, cancellations
    gray, grey"""
_STATES = """
    al alabama, ak alaska, az arizona, ar arkansas, ca california, co colorado, ct connecticut, de delaware,
    fl florida, ga georgia, hi hawaii, id idaho, il illinois, in indiana, ia iowa, ks kansas, ky kentucky,
    la louisiana, me maine, md maryland, ma massachusetts, mi michigan, mn minnesota, ms mississippi,
    mo missouri, mt montana, ne nebraska, nv nevada, nh new hampshire, nj new jersey, nm new mexico,
    ny new york, nc north carolina, nd north dakota, oh ohio, ok oklahoma, or oregon, pa pennsylvania,
    ri rhode island, sc south carolina, sd south dakota, tn tennessee, tx texas, ut utah, vt vermont,
    va virginia, wa washington, wv west virginia, wi wisconsin, wy wyoming"""


def _other_names() -> dict[str, list[str]]:
    others: dict[str, list[str]] = {}
    groups = [line.strip().split(", ") for line in _GROUPS.strip().split("\n")]
    for group in (*groups, *re.findall(r"(\w\w) (\w[\w ]+)", _STATES)):
        for name in group:
            others.setdefault(name, []).extend(other for other in group if other != name)
    return others


OTHER_NAMES = _other_names()  # As `name_key` gives them.
