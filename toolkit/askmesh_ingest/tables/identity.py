"""Which column identifies a row, which ones name it, and which give it other names."""

import re

from askmesh.english.nouns import singular_ending
from askmesh_ingest.english import CODE_WORDS, holds_codes, holds_quantities
from askmesh_ingest.tables.model import Column, Table

_GIVEN = re.compile(r"\b(first|given|fore|christian) ?names?$|^first$")
_FAMILY = re.compile(r"\b(last|family|sur) ?name$|^last$")
_ORGANISATION = re.compile(r"(company|business|organi[sz]ation|firm|trading|legal)( name)?")
_ALIAS = re.compile(
    r"\b(alias|aka|also known as|nick ?name|synonym|(short|official|other|alt\w*) name)(e?s)?$"
)
_CODE = re.compile(r"\b(iata|icao|iso|isbn|ticker|acronym|username|login|handle|registration|serial)")
_CONTACT = re.compile(r"mail|address|phone|url|note|comment")
# Rows that record an event go by their number, whatever else they mention.
_EVENT = re.compile(
    r"\b(order|invoice|payment|transaction|sale|purchase|booking|reservation|shipment|delivery|visit|admission"
    r"|appointment|rental|loan|claim|review|ticket|trip|flight|match|game|session|contract"
    r"|expense|donation|refund|receipt|bill|charge|transfer|deposit|withdrawal|entry|event|call|shift|vote)$"
)


def records_events(table: Table) -> bool:
    return bool(_EVENT.search(table.noun))


def has_person_names(table: Table) -> bool:
    return bool(_person_name(table.used))


def choose_key(table: Table) -> Column | None:
    if table.corrections.key is not None:
        return table.column(table.corrections.key)
    if len(table.declared_key) == 1:
        return table.column(table.declared_key[0])
    best = max(table.used, key=_key_merit, default=None)
    return best if best and _key_merit(best) and not table.declared_key else None


def _key_merit(column: Column) -> int:
    table = column.table
    is_own = column.has_code_heading and (not column.stem or table.is_called(column.stem))
    if is_own and column.is_unique:
        return 5 if column.words.endswith("id") else 4 if column is table.used[0] or column.coded > 0.9 else 0
    is_nearly_unique = column.distinct >= 0.95 * table.rows or column.is_unique_in_each_file
    if column.words in ("id", f"{table.noun} id") and is_nearly_unique:
        return 3  # A few repeated or missing ids are slips, and each year's file may start again at 1.
    if column.is_unique and column.words.endswith(" id") and table.noun.startswith(column.stem):
        return 1
    if column.is_unique and column.is_text and column.has_code_heading and records_events(table):
        return 1
    if column is not table.used[0] or not column.is_unique or holds_quantities(column.words):
        return 0
    is_coded = column.coded > 0.9 and (column.is_text or column.integers == 1)
    return int(column.has_code_heading or (is_coded and not re.search(r"\b(name|title|year)$", column.words)))


def choose_names(table: Table, tables: list[Table]) -> list[Column]:
    if table.corrections.name is not None:
        return table.find(table.corrections.name)
    usable = [
        column
        for column in table.used
        if column.filled >= 0.8 * table.rows and column.values == column.filled and not column.target
    ]
    others = [other for other in tables if other.noun != table.noun]
    merits = {column: _name_merit(column, others) for column in usable}
    best = max(merits, key=merits.__getitem__, default=None)
    if (parts := _person_name(usable)) and (not best or merits[best] < 6):
        return parts
    if best and merits[best]:
        return [best]
    # With nothing better, a key such as "model" is what people call the row.
    key = table.key
    return [key] if key and key.is_text and not key.has_code_heading else []


def _person_name(columns: list[Column]) -> list[Column]:
    parts = [next((c for c in columns if pattern.search(c.words)), None) for pattern in (_GIVEN, _FAMILY)]
    return [part for part in parts if part] if all(parts) else []


def _name_merit(column: Column, others: list[Table]) -> int:
    table, words = column.table, column.words
    subject, _, last = words.rpartition(" ")
    is_own = not subject or table.is_called(subject) or table.noun.startswith(f"{subject} ")
    is_varied = column.distinct >= 0.8 * column.filled
    if (
        subject
        and not table.is_called(subject)
        and words != table.noun
        and any(other.noun == subject for other in others)
    ):
        return 0
    if last == "name" and (is_own or subject in ("full", "display", "common")):
        return 7 if is_own else 6
    if not column.is_text or column.mean_words > 14:
        return 0
    if words in ("title", "label", "headline", "subject") or (last in ("title", "label") and is_own):
        return 5 if column.distinct >= 0.5 * column.filled else 0
    if records_events(table) or (words != table.noun and any(o.is_called(column.stem) for o in others)):
        return 0
    if column is not table.key and table.is_called(words):
        return 4
    if _ORGANISATION.fullmatch(words) and is_varied:
        return 4
    if last == "description" and is_own and is_varied and column.mean_words <= 6:
        return 3
    leading = [each for each in table.used if each is not table.key and each.is_text and not _is_code(each)]
    if leading[:1] != [column] or column.mean_words > 6 or _CONTACT.search(words):
        return 0
    if table.key:
        return 2 if is_varied and not column.has_code_heading else 0
    return int(column is table.used[0] and not column.has_code_heading)


def _is_code(column: Column) -> bool:
    words = column.words
    is_headed = words.rpartition(" ")[2] in CODE_WORDS and (
        not column.stem or column.table.is_called(column.stem)
    )
    looks_coded = column.is_text and column.coded == 1 and column.table.rows >= 5 and not holds_codes(words)
    is_own = is_headed or bool(_CODE.search(words)) or (looks_coded and column in column.table.used[:3])
    return (
        is_own
        and not _CONTACT.search(words)
        and column.distinct >= 0.95 * column.values
        and column.mean_words <= 2
    )


def choose_aliases(table: Table) -> list[Column]:
    if table.corrections.aliases is not None:
        return table.find(table.corrections.aliases)
    return [
        column
        for column in table.used
        if column is not table.key and column not in table.names and not column.target
        if is_alias(column) or (_is_code(column) and not (column.integers == 1 and column.lowest < 100))
    ]


def is_alias(column: Column) -> bool:
    return bool(_ALIAS.search(singular_ending(column.words)))
