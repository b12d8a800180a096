"""Turns a query tree into SQL, and runs that on any database that a catalog describes."""

from askmesh.backends.sql.running import run_query
from askmesh.backends.sql.statements import readable_sql

__all__ = ["readable_sql", "run_query"]
