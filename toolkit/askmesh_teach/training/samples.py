"""The questions that `askmesh import` offers to try."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from itertools import chain, count, islice, zip_longest

from askmesh.backends.local.graph import LocalGraph
from askmesh.backends.served import graph_folders
from askmesh.english.nouns import plural
from askmesh.errors import BadInputError
from askmesh.home import Manifest
from askmesh.limits import answer_limit
from askmesh.rows import selected_in
from askmesh_ranker.tables.grammar.choices import DeadEndError
from askmesh_ranker.tables.program import follow, parse_program
from askmesh_ranker.tables.schema import Field, Kind, Schema
from askmesh_teach.corpora.generated.phrasebook import Phrasebook
from askmesh_teach.corpora.generated.sampling import samples
from askmesh_teach.training.explanations import Explanations

_OFFERED = 5
_MOST_TRIED = 12
_TABLES = 3
_LONGEST_VALUE = 30


def sample_questions(manifest: Manifest) -> list[str]:
    snapshot, lessons = graph_folders(manifest)
    graph = LocalGraph(snapshot)
    if not graph.backend.catalog.has_only_tables:
        return samples(graph, Phrasebook(graph), _OFFERED)
    explanations = Explanations(graph, lessons)
    schema, classes = explanations.tables.schema, graph.backend.catalog.classes
    # A table whose rows have names gives the plainest questions.
    tables = sorted(
        (each for key, each in schema.tables.items() if classes[key].size),
        key=lambda each: (each.id not in schema.name_of, -len(schema.columns[each.id])),
    )[:_TABLES]
    # Each table starts with another sort of question, so that the first few differ.
    lists = [list(_drafts(schema, table)) for table in tables]
    turned = (drafts[place:] + drafts[:place] for place, drafts in zip(count(0, 2), lists))
    drafts = islice(filter(None, chain.from_iterable(zip_longest(*turned))), _MOST_TRIED)
    return list(islice((each[0] for each in drafts if _is_answered(explanations, *each)), _OFFERED))


def _drafts(schema: Schema, table: Field) -> Iterator[tuple[str, str]]:
    """Questions, each with its program."""
    size, noun, rows = schema.catalog.classes[table.id].size, table.labels[0], f"`{table.id}`"
    columns = [
        (each, each.statistics)
        for each in schema.columns[table.id]
        if each.statistics and not (each.is_key or each.is_name or each.truth)
        if each.labels[0].rpartition(" ")[2] != "id"
    ]
    number = next((each for each, _ in columns if each.kind is Kind.NUMBER), None)
    groups = [each for each, known in columns if each.kind is Kind.TEXT and 1 < known.distinct < size]
    group = min(groups, key=lambda each: each.statistics.distinct if each.statistics else 0, default=None)
    if (name := schema.name_of.get(table.id)) and (value := _value_of(name)) and columns:
        asked = columns[0][0]
        yield f"What is the {asked.labels[0]} of {value}?", f'`{asked.id}` where "{value}" `{name.id}` is'
    if group and (value := _value_of(group)):
        question = f"How many {plural(noun)} have the {group.labels[0]} {value}?"
        yield question, f'count {rows} where "{value}" `{group.id}` is'
    if number:
        yield f"Which {noun} has the highest {number.labels[0]}?", f"{rows} sort `{number.id}` down first"
        average, mean = f"What is the average {number.labels[0]}", f"mean `{number.id}`"
        if group:
            yield f"{average} for each {group.labels[0]}?", f"`{group.id}` show {mean}"
        else:
            yield f"{average} of the {plural(noun)}?", mean
    yield f"How many {plural(noun)} are there?", f"count {rows}"


def _value_of(column: Field) -> str:
    values = column.statistics.values if column.statistics else ()
    return next((each for each in values if len(each) <= _LONGEST_VALUE and each[:1].isalpha()), "")


def _is_answered(explanations: Explanations, question: str, program: str) -> bool:
    """Whether the ranker replies, with the rows that the program gives."""
    ranker, request = explanations.ranker, explanations.request(question)
    with suppress(DeadEndError, BadInputError):
        literals = explanations.literals(question, "")
        meant = follow(parse_program(program, question), ranker.schema, literals, date.today())[0].query
        if not (reply := ranker.rank(request)).HasField("refusal"):
            rows = ranker.backend.run(meant, limit=answer_limit(0)).rows
            return {row.cells for row in rows} == {tuple(each.cells) for each in selected_in(reply)}
    return False
