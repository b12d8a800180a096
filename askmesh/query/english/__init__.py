"""Puts a query into plain English: "the five countries with the largest area".

`describe.py` declares what can be said of a node. The other modules say it for each sort of node, and
importing them registers that.
"""

from askmesh.query.english import conditions, queries, values  # noqa: F401
from askmesh.query.english.describe import phrase_for
from askmesh.query.nodes import Query

__all__ = ["in_english"]


def in_english(query: Query) -> str:
    """A noun phrase for the rows of a query that has been resolved, and so holds its labels and names."""
    return phrase_for(query).definite()
