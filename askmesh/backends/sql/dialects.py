"""The SQL for each operation on values, with `:a` and `:b` for its operands.

It is written for DuckDB, and sqlglot translates it. A dialect lists only what sqlglot would translate
wrongly, in its own words, and None for what it cannot do.
"""

_PARTS = ("year", "quarter", "month", "week", "day", "hour", "minute", "second")

DUCKDB: dict[str, str] = {
    "plus": ":a + :b",
    "minus": ":a - :b",
    "times": ":a * :b",
    "divided_by": ":a / NULLIF(:b, 0)",
    "over a constant": ":a / :b",
    "percent": "100 * :a / NULLIF(:b, 0)",
    "lower": "LOWER(:a)",
    "as text": "CAST(:a AS TEXT)",
    "as double": "CAST(:a AS DOUBLE)",
    "as number": "TRY_CAST(:a AS DOUBLE)",
    "as date": "CAST(:a AS DATE)",
    "as timestamp": "CAST(:a AS TIMESTAMP)",
    "as time": "CAST(:a AS TIME)",
    "truncated": "TRUNC(:a)",
    "nul": "CHR(0)",
    "spaced": "NULLIF(CONCAT_WS(' ', :a, :b), '')",
    "listed": "CONCAT_WS(',', :a, :b)",
    # Aggregates.
    "count": "COUNT(:a)",
    "distinct_count": "COUNT(DISTINCT :a)",
    "sum": "SUM(:a)",
    "mean": "AVG(:a)",
    "median": "MEDIAN(:a)",
    "standard_deviation": "STDDEV_SAMP(:a)",
    "least": "MIN(:a)",
    "greatest": "MAX(:a)",
    "least by": "ARG_MIN(:a, :b)",
    "greatest by": "ARG_MAX(:a, :b)",
    "least text": "ARG_MIN(:a, LOWER(:a))",
    "greatest text": "ARG_MAX(:a, LOWER(:a))",
    "any of": "ANY_VALUE(:a)",
    "all of": "STRING_AGG(DISTINCT :a, ',')",
    # Dates and times.
    **{part: f"EXTRACT({part} FROM :a)" for part in _PARTS},
    "weekday": "EXTRACT(ISODOW FROM :a)",
    **{
        f"start of {part}": f"CAST(DATE_TRUNC('{part}', :a) AS DATE)" for part in ("quarter", "month", "week")
    },
    "start of day": "CAST(:a AS DATE)",
    **{f"start of {part}": f"DATE_TRUNC('{part}', :a)" for part in ("hour", "minute", "second")},
    "clock": "SUBSTRING(CAST(CAST(:a AS TIME) AS TEXT), 1, :b)",
    "years between": "EXTRACT(YEAR FROM AGE(:b, :a))",
    "months between": "12 * EXTRACT(YEAR FROM AGE(:b, :a)) + EXTRACT(MONTH FROM AGE(:b, :a))",
    "days between": ":b - :a",
    "seconds between": "EXTRACT(EPOCH FROM :b) - EXTRACT(EPOCH FROM :a)",
}


def _first(value: str, key: str, way: str) -> str:
    return f"(ARRAY_AGG({value} ORDER BY {key} {way} NULLS LAST) FILTER (WHERE {key} IS NOT NULL))[1]"


_POSTGRES: dict[str, str | None] = {
    "as number": r"CASE WHEN :a ~ '^\s*[-+]?(\d+\.?\d*|\.\d+)\s*$' THEN CAST(:a AS DOUBLE PRECISION) END",
    "nul": None,
    "any of": "MIN(:a)",
    "second": "FLOOR(EXTRACT(SECOND FROM :a))",
    "least by": _first(":a", ":b", "ASC"),
    "greatest by": _first(":a", ":b", "DESC"),
    "least text": _first(":a", "LOWER(:a)", "ASC"),
    "greatest text": _first(":a", "LOWER(:a)", "DESC"),
}

# SQLite keeps dates as text, such as 2024-03-14 or 2024-03-14 09:30:00.
_FORMATS = {"year": "Y", "month": "m", "day": "d", "hour": "H", "minute": "M", "second": "S"}
_MONTHS = "STRFTIME('%Y', {0}) * 384 + STRFTIME('%m', {0}) * 32 + STRFTIME('%d', {0})"
_MONTHS_BETWEEN = f"({_MONTHS.format(':b')} - ({_MONTHS.format(':a')}))"
_SQLITE: dict[str, str | None] = {
    "as number": "CASE WHEN :a GLOB '*[0-9]*' AND NOT :a GLOB '*[^0-9.+-]*' THEN CAST(:a AS REAL) END",
    **dict.fromkeys(("as date", "as timestamp", "as time"), ":a"),
    "truncated": "CAST(:a AS INTEGER)",
    "any of": "MIN(:a)",
    "spaced": "COALESCE(:a || ' ' || :b, :a, :b)",
    "listed": "COALESCE(:a || ',' || :b, :a, :b)",
    **dict.fromkeys(("nul", "median", "standard_deviation", "least by", "greatest by")),
    "least text": "MIN(:a COLLATE NOCASE)",
    "greatest text": "MAX(:a COLLATE NOCASE)",
    "all of": "GROUP_CONCAT(DISTINCT :a)",
    **{part: f"CAST(STRFTIME('%{letter}', :a) AS INTEGER)" for part, letter in _FORMATS.items()},
    "quarter": "(STRFTIME('%m', :a) + 2) / 3",
    "week": "(STRFTIME('%j', DATETIME(:a, '-3 days', 'weekday 4')) + 6) / 7",
    "weekday": "(STRFTIME('%w', :a) + 6) % 7 + 1",
    "start of quarter": "DATE(:a, 'start of month', ((1 - STRFTIME('%m', :a)) % 3) || ' months')",
    "start of month": "DATE(:a, 'start of month')",
    "start of week": "DATE(:a, '-6 days', 'weekday 1')",
    "start of day": "DATE(:a)",
    "start of hour": "STRFTIME('%Y-%m-%d %H:00:00', :a)",
    "start of minute": "STRFTIME('%Y-%m-%d %H:%M:00', :a)",
    "start of second": "DATETIME(:a)",
    "clock": "SUBSTR(TIME(:a), 1, :b)",
    "years between": f"{_MONTHS_BETWEEN} / 384",
    "months between": f"{_MONTHS_BETWEEN} / 32",
    "days between": "JULIANDAY(:b) - JULIANDAY(:a)",
    "seconds between": "STRFTIME('%s', :b) - STRFTIME('%s', :a)",
}

OVERRIDES: dict[str, dict[str, str | None]] = {"duckdb": {}, "postgres": _POSTGRES, "sqlite": _SQLITE}
