"""The words for a column's relation."""

from askmesh.graph.snapshot import Relation
from askmesh_ingest.english import singular
from askmesh_ingest.tables.model import Column, Shape
from askmesh_ingest.tables.references import abbreviates

_SAYS_LITTLE = {"value", "text", "name", "description", "label"}


def row_noun(column: Column) -> str:
    """What the subjects of a column's facts are called."""
    table = column.table
    if table.owner and table.owner.target:
        return row_noun(table.owner.target)
    if table.shape == Shape.SERIES and not column.varies:
        return table.names[0].stem or table.noun
    if table.shape == Shape.SERIES and (table.names[0].stem or table.noun) == table.noun:
        return f"{table.noun} record"
    return table.noun


def column_relation(column: Column) -> Relation:
    table, owner = column.table, row_noun(column)
    label = column.words.removeprefix(f"{owner} ")
    synonyms: tuple[str, ...] = ()
    if column.target:
        noun = row_noun(column.target)
        label = column.stem.removeprefix(f"{owner} ") if column.stem != noun else noun
        if noun.startswith(label) or (len(label) <= 3 and abbreviates(label, noun) and label not in noun):
            label = noun
    elif column is table.key and column.has_code_heading:
        label = "number" if label.endswith(("no", "nr")) else label.rpartition(" ")[2]
    if table.shape == Shape.DETAILS and len([c for c in table.used if c is not table.key]) == 2:
        # Such a table is one relation, and its name often says which: "favourite books".
        known = {singular(word) for word in f"{owner} {label} to x map link junction has".split()}
        extra = " ".join(word for word in table.noun.split() if singular(word) not in known)
        if extra and label in _SAYS_LITTLE:
            label = extra
        elif extra and column.target and label == row_noun(column.target):
            label, synonyms = f"{extra} {label}", (extra,)
        elif extra:
            synonyms = (extra,)
    return Relation(column.relation, label, owner, synonyms)
