"""The words for a table's rows, and for a column's relation."""

from askmesh.backends.elements import Relation
from askmesh.english.nouns import singular_ending
from askmesh_ingest.tables.model import Column, Shape, Table
from askmesh_ingest.tables.references import abbreviates

_SAYS_LITTLE = {"value", "text", "name", "description", "label"}


def row_noun(table: Table) -> str:
    return f"{table.noun} record" if table.series_noun == table.noun else table.noun


def subject_noun(column: Column) -> str:
    """What the subjects of a column's facts are called."""
    table = column.table
    if table.owner and table.owner.target:
        return subject_noun(table.owner.target)
    return table.series_noun if table.series_noun and is_about_name(column) else row_noun(table)


def is_about_name(column: Column) -> bool:
    return column.table.shape == Shape.SERIES and (column.is_of_name or column in column.table.names)


def column_relation(column: Column) -> Relation:
    table, owner = column.table, subject_noun(column)
    relation = Relation(column.relation, _label(column, owner), owner, ())
    if table.pair and column is table.pair[1]:  # The straight link has the column's own id.
        return relation._replace(id=f"{table.name} row.{column.heading}")
    return _named_by_table(relation, column) if table.owner and len(table.used) == 2 else relation


def pair_relation(first: Column, second: Column) -> Relation:
    owner = subject_noun(first.target or first)
    relation = Relation(second.relation, _label(second, owner), owner, ())
    return _named_by_table(relation, second) if first.target else relation


def _label(column: Column, owner: str) -> str:
    label = column.words.removeprefix(f"{owner} ")
    if column.target:
        noun = subject_noun(column.target)
        label = column.stem.removeprefix(f"{owner} ") if column.stem != noun else noun
        if noun.startswith(label) or (len(label) <= 3 and abbreviates(label, noun) and label not in noun):
            return noun
    elif column is column.table.key and column.has_code_heading:
        return "number" if label.endswith(("no", "nr")) else label.rpartition(" ")[2]
    return label


def _named_by_table(relation: Relation, column: Column) -> Relation:
    """A table of two columns is one relation, and its name often says which: "favourite books"."""
    label = relation.label
    known = {singular_ending(word) for word in f"{relation.owner} {label} to x map link junction has".split()}
    if not (
        extra := " ".join(word for word in column.table.noun.split() if singular_ending(word) not in known)
    ):
        return relation
    if label in _SAYS_LITTLE:
        return relation._replace(label=extra)
    is_plain = column.target and label == subject_noun(column.target)
    return relation._replace(label=f"{extra} {label}" if is_plain else label, synonyms=(extra,))
