"""Other labels for a schema's fields, as the importer would make them from other headings."""

import re
from collections import Counter

from askmesh.english.units import unit_of
from askmesh_ingest.english import heading_words
from askmesh_ingest.tables.model import Column, Table
from askmesh_ingest.tables.wording import column_relation
from askmesh_ranker.tables.schema import Field
from askmesh_teach.corpora.generated.choosing import Chooser
from askmesh_teach.corpora.tables.data_set import DataSet

_VOWEL_INSIDE = re.compile(r"(?<=\w)[aeiou]")


def other_labels(data: DataSet, keep_units: bool, chooser: Chooser) -> dict[str, str]:
    """Only those that differ, by the field's id."""
    schema, share = data.schema, chooser.pick((0.3, 0.6, 0.9))
    cut_share = chooser.pick((0, 0, 0, 0, 0.1, 0.35))

    def drawn(field: Field, own: str) -> str:
        others = data.other_names.get(field)
        return chooser.pick(others) if others and chooser.chance(share) else own

    tables: dict[str, Table] = {}
    for key, field in schema.tables.items():
        title = drawn(field, field.labels[0])
        is_taken = any(Table(0, title, title, 0, "", []).noun == other.noun for other in tables.values())
        title = field.labels[0] if is_taken else title
        tables[key] = Table(0, title, title, 0, "", [])
    labels = {schema.tables[key]: table.noun for key, table in tables.items()}
    for key, columns in schema.columns.items():
        for field in columns:
            if not field.relation or not field.relation.heading:
                continue
            target, own = field.relation.target, field.relation.heading
            if target and field.labels[0] == schema.tables[target].labels[0]:
                own = f"{tables[target].noun} id"
            heading = drawn(field, own)
            if heading == own == field.relation.heading and not chooser.chance(cut_share):
                continue
            is_cut = not target and (heading == own or chooser.chance(cut_share))
            column = Column(0, _abbreviated(heading, chooser) if is_cut else heading, tables[key])
            column.target = Column(0, "id", tables[target]) if target else None
            tables[key].key = column if field.is_key else None
            if not keep_units or not unit_of(field.labels[0]):
                labels[field] = column_relation(column).label
    # Two fields with one label could not be told apart.
    places = {each: (each.table if each.relation else "") for each in schema.fields.values()}
    counts = Counter((place, labels.get(each, each.labels[0])) for each, place in places.items())
    return {
        field.id: label
        for field, label in labels.items()
        if label and label != field.labels[0] and counts[places[field], label] == 1
    }


def _abbreviated(heading: str, chooser: Chooser) -> str:
    """As a programmer shortens words: "blnc" or "bal" for "balance"."""
    has_no_vowels = chooser.chance(0.5)
    return "_".join(
        word if len(word) < 6 else _VOWEL_INSIDE.sub("", word)[:5] if has_no_vowels else word[:4]
        for word in heading_words(heading).split()
    )
