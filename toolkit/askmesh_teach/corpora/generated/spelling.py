"""Types a finished question out: its names, its case and its punctuation."""

import re
from collections.abc import Callable

from askmesh_teach.corpora.generated.description import FIRST_SLOT, SLOTS, Inflection, read_slot
from askmesh_teach.corpora.generated.dice import DeadEnd, Dice
from askmesh_teach.corpora.generated.naming import Namer, mistyped
from askmesh_teach.corpora.generated.walking import Walker

Mention = tuple[int, int, int | None]

LONGEST_QUESTION = 22  # Words, counting a name as one.
_SLOT = re.compile(f"([{chr(FIRST_SLOT)}-{chr(FIRST_SLOT + SLOTS * len(Inflection))}])")
_QUESTION = re.compile(
    r"(?:\w+ )?(?:wh|how)|(?:is|are|was|were|do|does|did|has|have|can|could)\b"
    r"|.*[,:-] wh|.* (?:what|which|who|how many)\b.{,16}$"
)


def _punctuated(text: str, is_lower: bool, style: Dice) -> str:
    words = text.split()
    if len(words) > LONGEST_QUESTION:
        raise DeadEnd
    if style.chance(0.04) and "there" not in words:
        words = [word for word in words if word not in ("the", "a", "an", "is", "are", "that", "of")] or words
    if style.chance(0.02):
        place = style.pick(range(len(words)))
        words[place] = mistyped(words[place], style)
    text = " ".join(words).replace(" ,", ",").replace(" :", ":")
    is_question = bool(_QUESTION.match(text))
    if style.chance(0.03) and text.startswith("wh"):
        text = style.say("preamble", question=text)
    if style.chance(0.13):
        text = re.sub(r"^(what|who|where) is\b", r"\1's", text)
    if style.chance(0.3 if is_lower else 0.92):
        text += "?" if is_question else style.pick((".", ""))
    return text.lower() if is_lower else text[0].upper() + text[1:]


def typed(
    walker: Walker, text: str, replace_name: Callable[[Namer, int, str], str] | None
) -> tuple[str, tuple[Mention, ...]]:
    """Write each slot's name, but one by `replace_name`, if given, as a name that the graph lacks."""
    style, is_lower = walker.style, walker.style.chance(0.25)
    first, *rest = _SLOT.split(_punctuated(text, is_lower, style))
    if replace_name and not rest and walker.named:
        raise DeadEnd
    unknown = walker.dice.pick(rest[::2]) if replace_name and rest else ""
    written, mentions = first, []
    for name_slot, following in zip(rest[::2], rest[1::2], strict=True):
        index, inflection = read_slot(name_slot)
        node, sort = walker.named[index]
        if replace_name and name_slot == unknown:
            name = replace_name(walker.namer, node, sort)
        else:
            name = walker.namer.written(node, sort, inflection)
        name = name.lower() if is_lower else name
        is_quotable = sort != "person" and not inflection and not following.startswith("'")
        quote = style.pick("\"'") if is_quotable and style.chance(0.05) else ""
        start = len(written) + len(quote)
        mentions.append((start, start + len(name), None if name_slot == unknown else node))
        written += quote + name + quote + following
    return written, tuple(mentions)
