"""Questions that go by the order of a table's rows, which no program can do."""

from askmesh_teach.corpora.tables.asked import Asked
from askmesh_teach.corpora.tables.from_answers import cues
from askmesh_teach.corpora.tables.from_answers.filters import SURE, tests_of
from askmesh_teach.corpora.tables.from_answers.sheet import Sheet
from askmesh_teach.evaluation.scoring import Gold


def words_of_row_order(asked: Asked, sheet: Sheet, gold: Gold) -> cues.Spans:
    """Empty unless the answer lies where those words say, and no column could stand for the order."""
    taken = [(word.start, word.end) for each in sheet.columns for word in asked.spelling(each.field)]
    taken += [(e.start, e.end) for e in asked.literals if any(m.quality >= SURE for m in e.stored.values())]

    def said(cue: str) -> cues.Spans:
        found = cues.spans(cue, asked.text)
        return tuple(each for each in found if not any(start <= each[0] < end for start, end in taken))

    if said(cues.RUN) or any(each.is_sequence or each.trend for each in sheet.columns):
        return said(cues.RUN)
    answering = {row for each in sheet.columns for row, key in enumerate(each.keys) if key in gold.keys}
    tests = [each for each in tests_of(asked, sheet) if each.picks]
    named = {row for each in tests if len(each.rows) == 1 for row in each.rows}
    runs = [each.rows for each in tests] or [frozenset(range(sheet.size))]
    places = {
        "first": {min(each) for each in runs if len(each) > 1},
        "last": {max(each) for each in runs if len(each) > 1},
        cues.AFTER: {row + 1 for row in named},
        cues.BEFORE: {row - 1 for row in named},
    }
    return tuple(span for cue, rows in places.items() if rows & answering for span in said(cue))
