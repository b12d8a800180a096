"""Short names for the columns of a resolved query."""

from askmesh.english.nouns import plural
from askmesh.errors import BadInputError
from askmesh.query import nodes as n

_FIGURES = {
    n.Aggregate.SUM: "total",
    n.Aggregate.MEAN: "average",
    n.Aggregate.STANDARD_DEVIATION: "standard deviation of",
    n.Aggregate.LEAST: "lowest",
    n.Aggregate.GREATEST: "highest",
    n.Aggregate.COUNT: "number of",
    n.Aggregate.DISTINCT_COUNT: "number of different",
}


def heading_names(query: n.Query) -> list[str]:
    match query:
        case n.Select():
            source = _source_names(query.source)
            names = [_name(column, source) for column in query.columns]
            # "name" and "name" become "name" and "customer name".
            return [
                _name(column, source, steps=2) if names.count(name) > 1 else name
                for column, name in zip(query.columns, names, strict=True)
            ]
        case n.Combine():
            return heading_names(query.left)
        case n.Exists():
            return ["answer"]
    raise BadInputError(f"A {type(query).__name__} has no headings.")


def value_name(value: n.Value, select: n.Select) -> str:
    """A column of another row says whose it is, as in "town population"."""
    return _name(value, _source_names(select.source), steps=2 if isinstance(value, n.Column) else 1)


def _source_names(source: n.Source | n.Query) -> list[str]:
    match source:
        case n.Members(term) | n.Stored(term):
            return [term.name]
        case n.Things():
            return ["name"]
        case n.Follow():
            return [_name(n.Column(source.path), heading_names(source.start))]
        case n.Query():
            return heading_names(source)
    raise BadInputError(f"A {type(source).__name__} has no heading.")


def _name(node: n.Value | n.Query, source: list[str], steps: int = 1) -> str:
    match node:
        case n.Column(path):
            return " ".join(s.reaches if s.backward else s.relation.name for s in path[-steps:]) or source[0]
        case n.Output():
            return source[node.place]
        case n.Defined():
            return node.definition.name
        case n.Figure(aggregate, of):
            name = _name(of, source, steps)
            if aggregate in (n.Aggregate.COUNT, n.Aggregate.DISTINCT_COUNT):
                name = "rows" if of == n.Column() and len(source) > 1 else plural(name)
            if aggregate is n.Aggregate.SUM and name.partition(" ")[0] == "total":
                return f"combined {name}"
            return f"{_FIGURES.get(aggregate, aggregate.replace('_', ' '))} {name}"
        case n.Share():
            return f"share of {_name(node.of, source, steps).removeprefix('number of ')} (%)"
        case n.Over():
            return _name(node.figure, [_name(n.Column(node.path), source)], steps)
        case n.Arithmetic():
            operation = node.operation.replace("_", " ")
            return f"{_name(node.left, source, steps)} {operation} {_name(node.right, source, steps)}"
        case n.Elapsed():
            return f"{node.unit}s from {_name(node.start, source)} to {_name(node.end, source)}"
        case n.DatePart() | n.Period():
            return f"{node.unit} of {_name(node.of, source, steps)}"
        case n.Convert():
            return f"{_name(node.of, source, steps)} in {node.into}"
        case n.Query():
            return heading_names(node)[0]
        case n.Text() | n.Moment():
            return node.text
        case n.Number():
            return f"{node.number:.15g}"
        case n.Boolean():
            return "yes" if node.truth else "no"
    raise BadInputError(f"A {type(node).__name__} has no heading.")
