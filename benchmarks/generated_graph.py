"""An invented graph of any size, with documents, and questions whose answers are the same at every size.

People, companies, cities and books come in blocks, and refer to one another within their block, so a larger
graph holds the smaller. Countries, professions, genres and values are shared, and their edges grow with it.
"""

from collections.abc import Sequence
from itertools import cycle
from pathlib import Path

import duckdb

_PEOPLE_IN_A_BLOCK = 1000
_TRIPLES_IN_A_BLOCK = 10_270
_NAMES = """
CREATE MACRO pick(words, n) AS string_split(words, ' ')[1 + (n % len(string_split(words, ' ')))::INTEGER];
CREATE MACRO syllable(n) AS
    substr('bdfgklmnprstvz', 1 + n % 14, 1) || substr('aeiou', 1 + n // 14 % 5, 1);
CREATE MACRO spelt(n) AS upper(syllable(n)[1]) || syllable(n)[2]
    || syllable(n // 70) || syllable(n // 4900) || syllable(n // 343000);
-- A different word for each number, since the factor shares no divisor with 70.
CREATE MACRO word(n, kind) AS spelt((n::BIGINT * 8 + kind) * 1000003 % 24010000);
CREATE MACRO person(n) AS pick('Ona Bram Ida Teo Mira Jude Lena Ravi', n) || ' ' || word(n // 8, 0);
CREATE MACRO company(n) AS word(n, 1) || ' ' || pick('Works Labs Foods Motors Textiles', n);
CREATE MACRO city(n) AS word(n, 2);
CREATE MACRO country(n) AS word(n % 200, 3) || 'nia';
CREATE MACRO book(n) AS word(n // 4, 4) || ' ' || pick('Rising Revisited Chronicles Papers', n);
CREATE MACRO dice(n, salt, sides) AS (hash(n::BIGINT * 32 + salt) % sides)::BIGINT;
-- One of the things that share a block with n. A block holds `own` of n's kind, and `others` of theirs.
CREATE MACRO near(n, own, others, salt) AS n // own * others + dice(n, salt, others);
"""
# For each type: how many a block holds, and each relation's object for number n.
_TYPES = {
    "person": (
        _PEOPLE_IN_A_BLOCK,
        {
            "date of birth": "DATE '1930-01-01' + dice(n, 0, 27000)::INTEGER",
            "place of birth": "city(near(n, 1000, 5, 1))",
            "nationality": "country(dice(n, 2, 200))",
            "profession": "pick('engineer nurse teacher lawyer chemist architect pilot chef', dice(n, 3, 8))",
            "employer": "company(near(n, 1000, 50, 4))",
            "spouse": "person(xor(n, 1 + 2 * (n // 8 % 4)))",
            "height": "150 + dice(n, 5, 50)",
        },
    ),
    "company": (
        50,
        {
            "founder": "person(near(n, 50, 1000, 6))",
            "headquarters": "city(near(n, 50, 5, 7))",
            "revenue": "10000 + dice(n, 8, 90000000)",
            "year founded": "1900 + dice(n, 9, 120)",
        },
    ),
    "city": (
        5,
        {
            "country": "country(dice(n, 10, 200))",
            "population": "5000 + dice(n, 11, 4000000)",
            "mayor": "person(near(n, 5, 1000, 12))",
        },
    ),
    "book": (
        500,
        {
            "author": "person(near(n, 500, 1000, 13))",
            "genre": "pick('mystery romance history poetry biography fantasy', dice(n, 14, 6))",
            "pages": "80 + dice(n, 15, 800)",
        },
    ),
}
_QUESTIONS = {
    "fact": (
        "When was {person} born?",
        "What is the nationality of {person}?",
        "Who is the author of {book}?",
        "Who founded {company}?",
        "What is the population of {city}?",
    ),
    "chain": (
        "Where is the headquarters of the employer of {person}?",
        "What is the profession of the author of {book}?",
    ),
    "list": ("Which companies have their headquarters in {city}?",),
    "count": ("How many people work for {company}?",),
    "extreme": ("Who is the tallest person employed by {company}?",),
    "filter": ("Which people born in {city} have the profession nurse?",),
    "yes or no": ("Is {person} a pilot?",),
    "typo": ("Who is the spouse of {misspelt}?",),
    "unknown name": ("Who founded {city}ndria Shipping?",),
    "text": ("Which instrument does {person} play?",),
}
GRAPH_KINDS = tuple(kind for kind in _QUESTIONS if kind != "text")
_PASSAGE = """
    person(n) || ' grew up near ' || city(near(n, 1000, 5, 1))
    || ' and left school at ' || (15 + dice(n, 16, 5))
    || '. A neighbour, ' || person(near(n, 1000, 1000, 17)) || ', lent the family a first instrument. Today '
    || person(n) || ' plays the ' || pick('cello oboe harp flute banjo organ', dice(n, 18, 6))
    || ' in an orchestra that is paid for by ' || company(near(n, 1000, 50, 19)) || '.'"""


def _blocks(triples: int) -> int:
    return max(round(triples / _TRIPLES_IN_A_BLOCK), 1)


def _copy(query: str, path: Path, options: str) -> None:
    # One thread writes as it goes, so the memory used stays small.
    with duckdb.connect(config={"threads": 1}) as database:
        database.execute(f"SET enable_progress_bar = false; {_NAMES}")
        database.execute(f"COPY ({query}) TO ? ({options})", [str(path)])


def write_graph(path: Path, triples: int) -> None:
    """About this many triples, separated by tabs."""
    parts = [
        f"SELECT {kind}(n), '{relation}', ({target})::TEXT FROM range({_blocks(triples) * size}) numbers(n)"
        for kind, (size, relations) in _TYPES.items()
        for relation, target in {"type": f"'{kind}'", **relations}.items()
    ]
    _copy(" UNION ALL ".join(parts), path, "DELIMITER '\t', HEADER false")


def write_documents(path: Path, triples: int) -> None:
    """A passage on each person in a graph of this size, as JSON Lines."""
    people = _blocks(triples) * _PEOPLE_IN_A_BLOCK
    _copy(
        f"SELECT person(n) AS title, {_PASSAGE} AS text FROM range({people}) numbers(n)", path, "FORMAT json"
    )


def write_examples(path: Path, count: int) -> None:
    """A question file with answers, for up to 1,000 people of the first block."""
    columns = f"'Who pays ' || person(n) || '?' AS question, [{_TYPES['person'][1]['employer']}] AS answers"
    _copy(f"SELECT {columns} FROM range({count}) numbers(n)", path, "FORMAT json")


def questions(count: int, triples: int, kinds: Sequence[str] = GRAPH_KINDS, first: int = 0) -> list[str]:
    """About things spread over a graph of this size, and so over any larger one."""
    names = ", ".join(f"{kind}(dice(n, 31, {_blocks(triples) * size}))" for kind, (size, _) in _TYPES.items())
    with duckdb.connect() as database:
        rows = database.execute(
            f"{_NAMES} SELECT {names} FROM range({first}, {first + count}) numbers(n)"
        ).fetchall()
    templates = cycle(template for kind in kinds for template in _QUESTIONS[kind])
    return [
        next(templates).format(**dict(zip(_TYPES, row, strict=True)), misspelt=row[0][:-2] + row[0][-1])
        for row in rows
    ]
