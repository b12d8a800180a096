"""Quotes texts and names for the SQL that is written without sqlglot."""


def sql_text(text: str) -> str:
    """A string for SQL that is put together, where a parameter cannot stand."""
    return "'" + text.replace("'", "''").replace("\0", "' || chr(0) || '") + "'"


def sql_name(name: str) -> str:
    return '"' + name.replace('"', '""').replace("\0", "") + '"'
