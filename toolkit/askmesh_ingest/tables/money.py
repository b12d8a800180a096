"""Finds the column that gives the currency of another's amounts."""

import re

from askmesh_ingest.english import currency_in, holds_money
from askmesh_ingest.meaning.facts import Facts
from askmesh_ingest.tables.model import Column, Table

_CURRENCY = re.compile(r"\b(currency|ccy|curr?)( (code|id|name|symbol|iso))?$")
_CONVERTED = re.compile(r"\b(dollars?|euros?|base|converted)\b")
# A place has a currency of its own, which says nothing of what was sold there.
_PLACE = re.compile(r"\b(country|nation|region|state|city|market|territory)$")


def state_currencies(facts: Facts, column: Column) -> None:
    """Give each amount the currency of its row, or of one that it refers to, such as its account."""
    if column.is_text or column.target or column.has_code_heading or column.are_percentages:
        return
    if currency_in(column.heading) or _CONVERTED.search(column.words):
        return
    if currency := _currency_column(column, column.table):
        select, parameters = f"FROM cells WHERE col = {currency.number}", []
    else:
        found = [
            (reference, currency)
            for reference in column.table.references
            if reference.target and not _PLACE.search((other := reference.target.table).noun)
            if other is not column.table and (currency := _currency_column(column, other))
        ]
        if not found:
            return
        select = f"""SELECT resolved.row, cells.text FROM resolved JOIN cells ON cells.row = target_row
            WHERE relation = ? AND col = {found[0][1].number}"""
        parameters = [found[0][0].relation]
    facts.run(
        f"""INSERT INTO stated_currencies SELECT node, ?, currency_name(min(text)), row
        FROM ({select}) JOIN row_nodes USING (row) GROUP BY node, row""",
        column.relation,
        *parameters,
    )


def _currency_column(amount: Column, table: Table) -> Column | None:
    """For `price`, a column such as `price_currency`, or else the table's `currency`."""
    found = {}
    for each in table.used:
        match = _CURRENCY.search(each.words)
        if match and (each.is_text or each.has_code_heading):
            found[each] = each.words[: match.start()].strip()
        elif each.are_currencies:
            found[each] = ""
    own = [
        each for each, subject in found.items() if subject and f"{amount.words} ".startswith(f"{subject} ")
    ]
    if own or not holds_money(amount.words):
        return next(iter(own), None)
    # One that is named after another column belongs to that column alone.
    others = {each.words for each in table.used}
    return next((each for each, subject in found.items() if subject not in others), None)
