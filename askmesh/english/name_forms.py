"""Other forms in which a name may be stored: "Italian" for Italy, "Buddhists" for Buddhism."""

from functools import lru_cache

# Endings that make a plural, a people or a creed, and what the name may end in instead.
_ENDINGS = {
    "ies": ("y",),
    "es": ("",),
    "s": ("", "ism"),
    "ist": ("ism",),
    "ists": ("ism",),
    "ic": ("", "ia"),
    "ians": ("", "a", "e", "y"),
    "y": ("ies",),
    "ian": ("", "a", "e", "y"),
    "ans": ("a", "e", "o", "", "ia"),
    "an": ("a", "e", "o", "", "any"),
    "ese": ("", "a"),
    "ish": ("", "en", "ey", "and", "land", "ain"),
    "i": ("",),
    "": ("s", "ism"),
}
# Peoples and short forms that no ending leads from.
_OTHER_WORDS = {
    "american": ("usa", "us", "america"),
    "belgian": ("belgium",),
    "british": ("uk", "britain", "united kingdom"),
    "britain": ("uk", "united kingdom"),
    "danish": ("denmark",),
    "dutch": ("netherlands", "holland"),
    "english": ("england",),
    "finnish": ("finland",),
    "french": ("france",),
    "greek": ("greece",),
    "irish": ("ireland",),
    "norwegian": ("norway",),
    "portuguese": ("portugal",),
    "scottish": ("scotland",),
    "spanish": ("spain",),
    "swiss": ("switzerland",),
    "thai": ("thailand",),
    "welsh": ("wales",),
    "uk": ("united kingdom",),
    "us": ("usa", "united states"),
    "usa": ("us", "united states"),
    "america": ("usa", "us", "united states"),
    "united states": ("usa", "us"),
    "united kingdom": ("uk",),
}


@lru_cache(maxsize=10_000)
def related_forms(word: str) -> list[str]:
    if not word.replace(" ", "").isalpha():
        return []
    last = word.rpartition(" ")[2]
    return [*_OTHER_WORDS.get(word, ())] + [
        word[: len(word) - len(ending)] + other
        for ending, others in _ENDINGS.items()
        if word.endswith(ending) and len(last) - len(ending) >= 3
        for other in others
    ]
