"""Changes to a question that change nothing in what it asks."""

import re

from askmesh_teach.corpora.generated.choosing import Chooser
from askmesh_teach.corpora.generated.naming import mistyped
from askmesh_teach.corpora.tables.drafts import Draft
from askmesh_teach.corpora.tables.wordings import say

_ORDER = re.compile(r"(?i)(list|show|give|find|tell|count|name|get|display|return|rank|sort|print|pull)\b")
_ENDING = re.compile(r"[?.]*\s*$")


def with_ending(text: str, words: str) -> str:
    """The words go before the question mark."""
    return _ENDING.sub(lambda ending: words + ending[0], text, count=1)


def add_noise(draft: Draft, chooser: Chooser) -> None:
    text = draft.text.strip()
    is_one_sentence = not re.search(r"[.?!] ", text)
    if is_one_sentence and re.match(r"(?i)how (many|much)", text) and chooser.chance(0.07):
        # With groups, "in total" would ask for something else.
        text = text if " show " in draft.program else with_ending(text, " " + say("after a count", chooser))
    elif is_one_sentence and chooser.chance(0.03):
        text = with_ending(text, " " + say("where to look", chooser))
    if chooser.chance(0.04):
        text = with_ending(text, chooser.pick((", ", " ")) + say("tail", chooser))
    if chooser.chance(0.3 if _ORDER.match(text) else 0.07):
        lead = say("request" if _ORDER.match(text) else "lead-in", chooser)
        text = f"{lead} " + re.sub(r"^[A-Z](?=[a-z])", lambda first: first[0].lower(), text)
    if chooser.chance(0.04):
        text = mistyped(text, chooser)
    if chooser.chance(0.03):
        text = re.sub(r"\bthe ", "", text)
    if chooser.chance(0.25):
        text = text.rstrip("?.")
    elif text[-1] not in "?.!" and chooser.chance(0.2):
        text += "." if _ORDER.match(text) else "?"
    if chooser.chance(0.2):
        text = text.lower()
        for fill in draft.fills:
            fill.phrase = fill.phrase.lower()
    elif chooser.chance(0.5):
        text = text[0].upper() + text[1:]
    draft.text = text
