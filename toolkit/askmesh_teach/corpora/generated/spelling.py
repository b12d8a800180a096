"""Types a finished question out: its names, its case and its punctuation."""

import re
from collections.abc import Callable

from askmesh_teach.corpora.generated.choosing import Chooser, DeadEnd
from askmesh_teach.corpora.generated.description import (
    FIRST_PLACEHOLDER,
    PLACEHOLDERS,
    Inflection,
    read_placeholder,
)
from askmesh_teach.corpora.generated.naming import Namer, mistyped
from askmesh_teach.corpora.generated.walking import Walker

Mention = tuple[int, int, int | None]

LONGEST_QUESTION = 22  # Words, counting a name as one.
_PLACEHOLDER = re.compile(
    f"([{chr(FIRST_PLACEHOLDER)}-{chr(FIRST_PLACEHOLDER + PLACEHOLDERS * len(Inflection))}])"
)
_QUESTION = re.compile(
    r"(?:\w+ )?(?:wh|how)|(?:is|are|was|were|do|does|did|has|have|can|could)\b"
    r"|.*[,:-] wh|.* (?:what|which|who|how many)\b.{,16}$"
)


def _punctuated(text: str, is_lower: bool, style: Chooser) -> str:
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
    """Write each placeholder's name, but one by `replace_name`, if given, as a name that the graph lacks."""
    style, is_lower = walker.style, walker.style.chance(0.35)
    first, *rest = _PLACEHOLDER.split(_punctuated(text, is_lower, style))
    if replace_name and not rest and walker.named:
        raise DeadEnd
    unknown = walker.chooser.pick(rest[::2]) if replace_name and rest else ""
    written, mentions = first, []
    for name_placeholder, following in zip(rest[::2], rest[1::2], strict=True):
        index, inflection = read_placeholder(name_placeholder)
        node, sort = walker.named[index]
        if replace_name and name_placeholder == unknown:
            name = replace_name(walker.namer, node, sort)
        else:
            name = walker.namer.written(node, sort, inflection)
        name = name.lower() if is_lower else name
        is_quotable = sort != "person" and not inflection and not following.startswith("'")
        quote = style.pick("\"'") if is_quotable and style.chance(0.05) else ""
        start = len(written) + len(quote)
        mentions.append((start, start + len(name), None if name_placeholder == unknown else node))
        written += quote + name + quote + following
    return written, tuple(mentions)
