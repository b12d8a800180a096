"""A reading written down as its choices, which is how examples give it. docs/tables.md has the notation."""

import re
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from askmesh_ranker.tables.grammar.choices import Context, DeadEndError, Decision, Keyword, Option, Role
from askmesh_ranker.tables.grammar.queries import Built, read_query
from askmesh_ranker.tables.literals import Literal
from askmesh_ranker.tables.schema import Field, Hop, Kind, Route, Schema

_TOKEN = re.compile(r'@(?P<start>\d+):(?P<end>\d+)|"(?P<said>[^"]*)"|(?P<name>(?:`[^`]*`|[^\s`])+)')
_NAME = re.compile(r"(?:`[^`]*`|[^/`])+")


class Named(NamedTuple):
    """A field, and references that the route to it must use. With `~`, one is followed backward."""

    id: str
    via: tuple[str, ...] = ()


class Said(NamedTuple):
    """The literal at this place in the question."""

    start: int
    end: int


Program = tuple[Keyword | Named | Said, ...]
Choices = list[tuple[Decision, Option]]


def parse_program(text: str, question: str = "") -> Program:
    """A literal is `@start:end` or its words in quotes. Backticks go round a name that could be misread."""
    program: list[Keyword | Named | Said] = []
    for token in _TOKEN.finditer(text):
        if token["start"]:
            program.append(Said(int(token["start"]), int(token["end"])))
        elif token["name"] in tuple(Keyword):
            program.append(Keyword(token["name"]))
        elif token["name"]:
            key, *via = (name.replace("`", "") for name in _NAME.findall(token["name"]))
            program.append(Named(key, tuple(via)))
        elif found := re.search(rf"(?<!\w){re.escape(token['said'])}(?!\w)", question, re.IGNORECASE):
            program.append(Said(*found.span()))
        else:
            raise DeadEndError(f"the question does not say {token['said']!r}")
    return tuple(program)


def write_program(program: Program) -> str:
    def written(token: Keyword | Named | Said) -> str:
        if isinstance(token, Named):
            return "/".join(f"`{name}`" for name in (token.id, *token.via))
        return f"@{token.start}:{token.end}" if isinstance(token, Said) else token

    return " ".join(map(written, program))


def program_of(options: Sequence[Option]) -> Program:
    """The program that makes these choices."""
    program: list[Keyword | Named | Said] = []
    for option in options:
        if isinstance(option, Hop) and isinstance(last := program[-1], Named):
            program[-1] = Named(last.id, (*last.via, "~" * option.step.backward + option.reference.id))
        elif isinstance(option, Field):
            program.append(Named(option.id))
        elif isinstance(option, Literal):
            program.append(Said(option.start, option.end))
        elif isinstance(option, Keyword) and option is not Keyword.ARRIVE:
            program.append(option)
    return tuple(program)


def follow(
    program: Program, schema: Schema, literals: Sequence[Literal], today: date
) -> tuple[Built, Choices]:
    """Raises DeadEndError if the grammar does not allow the program."""
    return follow_in(program, Context(schema, list(schema.fields.values()), literals, today))


def follow_in(program: Program, context: Context) -> tuple[Built, Choices]:
    follower = _Follower(program, context.schema)
    built = read_query(context, follower.choose)
    if follower.left:
        raise DeadEndError(f"{follower.left[-1]} comes after the end")
    return built, follower.choices


class _Follower:
    def __init__(self, program: Program, schema: Schema) -> None:
        self.left = list(reversed(program))
        self.choices: Choices = []
        self._schema = schema
        self._via: tuple[str, ...] = ()
        self._route: Route | None = None

    def choose(self, decision: Decision) -> Option:
        if decision.role is Role.HOP:
            option: Option | None = self._hop(decision)
        else:
            token, self._route = self.left.pop() if self.left else Keyword.END, None
            option = self._option(token, decision)
        if option is None:
            raise DeadEndError(f"{token} cannot be chosen as {decision.role.name.lower()}")
        self.choices.append((decision, option))
        return option

    def _option(self, token: Keyword | Named | Said, decision: Decision) -> Option | None:
        if isinstance(token, Keyword):
            return token if token in decision.options else None
        if isinstance(token, Said):
            near = [each for each in decision.options if isinstance(each, Literal) and each.overlaps(*token)]
            return min(
                near,
                key=lambda each: (abs(each.start - token.start) + abs(each.end - token.end), each.is_bare),
                default=None,
            )
        field = self._schema.fields.get(token.id)
        if field is None:
            return None
        if decision.root:
            routes = self._schema.routes(decision.root, field.table)
            fitting = (route for route in routes if _uses(route, token.via))
            self._route = min(fitting, key=lambda route: not _is_in_order(route, token.via), default=None)
            if self._route is None:
                raise DeadEndError(f"no route leads from {decision.root} to {token}")
        return next((each for each in self._ways_to_say(field, decision) if each in decision.options), None)

    def _ways_to_say(self, field: Field, decision: Decision) -> list[Field]:
        """A table may stand for the column that names its rows, or that holds the literal."""
        if field.kind is not Kind.TABLE:
            return [field]
        columns = sorted(self._schema.columns[field.id], key=lambda each: not each.is_name)
        stored = decision.literal.stored if decision.literal else {}
        holding = [each for each in columns if each.id in stored and (each.is_name or each.is_key)]
        return [field, *holding, *(each for each in columns if each.is_name and not stored)]

    def _hop(self, decision: Decision) -> Hop | Keyword:
        route = self._route or ()
        rests = (route[place:] for place in range(len(route) + 1))
        rest = next((rest for rest in rests if rest in decision.routes), None)
        if rest is None:
            raise DeadEndError("the route is not among those offered")
        self._route = rest[1:]
        return rest[0] if rest else Keyword.ARRIVE


def _uses(route: Route, via: tuple[str, ...]) -> bool:
    return all(any(_is_hop(name, hop) for hop in route) for name in via)


def _is_in_order(route: Route, via: tuple[str, ...]) -> bool:
    hops = iter(route)
    return all(any(_is_hop(name, hop) for hop in hops) for name in via)


def _is_hop(name: str, hop: Hop) -> bool:
    """By its heading alone, a reference between two tables may be followed either way."""
    relation, bare = hop.reference.relation, name.removeprefix("~")
    if relation is None or bare not in (relation.id, relation.heading):
        return False
    return hop.step.backward == (name != bare) or (name == relation.heading and hop.start != hop.end)
