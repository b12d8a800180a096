"""Makes examples of lines in the written notation, and counts those that it must drop."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field, replace

from askmesh_ranker.tables.schema import Kind
from askmesh_teach.corpora.generated.choosing import Chooser
from askmesh_teach.corpora.tables.data_set import DataSet
from askmesh_teach.corpora.tables.drafts import TIMES, drafted
from askmesh_teach.corpora.tables.example import TableExample
from askmesh_teach.corpora.tables.finishing import finished
from askmesh_teach.corpora.tables.noise import add_noise, with_ending
from askmesh_teach.corpora.tables.notation import Dropped, Line
from askmesh_teach.corpora.tables.renaming import other_labels
from askmesh_teach.corpora.tables.unanswerable import Spoiler, conditions_of

_ATTEMPTS = 4
_RENAMED = 0.5
_EXTENDED = 0.07


@dataclass
class Corpus:
    examples: list[TableExample] = field(default_factory=list)
    redrawn: Counter[str] = field(default_factory=Counter)  # Drafts that failed, by cause.
    dropped: Counter[str] = field(default_factory=Counter)  # Examples whose every draft failed, by cause.


def expand(
    lines: Sequence[tuple[DataSet, Sequence[Line]]], variants: int, spoilt: float, chooser: Chooser
) -> Corpus:
    """`spoilt` is the chance that an example is followed by an attempt at an unanswerable twin."""
    corpus, sets = Corpus(), [data for data, _ in lines]
    conditions = [condition for data in sets for condition in conditions_of(data, chooser)]
    values = [value for data in sets for value in _shared_values(data)]
    for data, own_lines in lines:
        spoiler = Spoiler(data, conditions, values, chooser)
        for line in own_lines:
            for _ in range(variants if line.program != "unknown" else (variants + 1) // 2):
                cause = ""
                for _ in range(_ATTEMPTS):
                    try:
                        corpus.examples += _examples(line, data, spoiler, spoilt, chooser)
                        break
                    except Dropped as error:
                        corpus.redrawn[cause := error.args[0]] += 1
                else:
                    corpus.dropped[cause] += 1
    chooser.shuffle(corpus.examples)
    return corpus


def _shared_values(data: DataSet) -> Iterator[str]:
    for each in data.schema.fields.values():
        if each.kind is Kind.TEXT and each.statistics and each.statistics.distinct <= 12:
            yield from (value for value in each.statistics.values if len(value) > 3 and value[0].isalpha())


def _examples(
    line: Line, data: DataSet, spoiler: Spoiler, spoilt: float, chooser: Chooser
) -> list[TableExample]:
    if data.written and chooser.chance(_EXTENDED):
        line = _with_condition(line, data, chooser)
    draft = drafted(line, data, chooser)
    twin = replace(draft, fills=list(map(copy, draft.fills)))
    add_noise(draft, chooser)
    examples = [finished(draft, data)]
    if draft.program and chooser.chance(spoilt) and spoiler.spoil(twin, examples[0].program):
        add_noise(twin, chooser)
        examples.append(finished(twin, data))
    for example in examples:
        if chooser.chance(_RENAMED if data.written else _RENAMED / 4):
            labels = other_labels(data, "convert" in line.program, chooser)
            example.renamed = {key: label for key, label in labels.items() if key not in example.hidden}
    return examples


def _with_condition(line: Line, data: DataSet, chooser: Chooser) -> Line:
    """One more condition, which the data can test. Otherwise every added condition would mean a refusal."""
    first = next((each for each in line.program.split() if each in data.named), None)
    if not first or re.search(r"\b(also|without|only|sub)\b|[.?!] \w", f"{line.program} {line.question}"):
        return line
    table, said = data.named[first].table, f"{line.question} {line.program}"
    conditions = []
    for column in data.schema.columns[table]:
        label, key, known = column.labels[0], f"`{column.id}`", column.statistics
        if column.id in said or column.is_name or column.truth or not known:
            continue
        if data.kind(column) in TIMES:
            is_alone = sum(data.kind(each) in TIMES for each in data.schema.fields.values()) == 1
            conditions.append(f"{{{key}}}" if is_alone else f"with {label} {{{key}}}")
        elif column.kind is Kind.NUMBER:
            conditions.append(f"(with|with a) {label} {{{key} ?}}")
        elif column.kind is Kind.TEXT and known.distinct <= 12:
            conditions.append(f"(with {label}|whose {label} is) {{{key}}}")
    if not conditions:
        return line
    return replace(line, question=with_ending(line.question, " " + chooser.pick(conditions)))
