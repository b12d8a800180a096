"""Reads N-Triples, N-Quads and Turtle around their broken statements.

The parser's own recovery will not do: after an unclosed quotation mark it takes the following lines for
text, and it keeps the first half of a broken statement. So the file is cut into statements here, and each
is read whole or not at all.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice, pairwise
from typing import IO

from pyoxigraph import Quad, RdfFormat, parse

from askmesh.errors import BadInputError
from askmesh_ingest.readers.records import note_names
from askmesh_ingest.readers.staging import Staging, lines_of

_BATCH = 256
_LONG_TEXT_END = {quote * 3: re.compile(rf"(?:\\.|[^\\])*?{quote * 3}", re.DOTALL) for quote in "\"'"}
# What may hold a full stop that ends nothing. A text that is not closed runs to the end of its line.
_OPAQUE = re.compile(
    r"""(?P<long>\"\"\"|''')|"(?:\\.|[^"\\])*"?|'(?:\\.|[^'\\])*'?|<[^<>\s]*>|\\.|(?P<comment>#.*)"""
)
_DIRECTIVE = re.compile(r"(?i)\s*(@(prefix|base|version)|(prefix|base|version)\s)")
_GRAPH_BRACE = re.compile(r"(?i)^\s*(graph\s+)?[^\s{]*\s*\{(?!\|)|(?<!\|)\}")


@dataclass
class _Statement:
    line: int
    lines: list[str]
    # The places of those lines that would begin another statement, had this one's end not been lost.
    restarts: list[int] = field(default_factory=list)

    def pieces(self) -> list["_Statement"]:
        bounds = pairwise([0, *self.restarts, len(self.lines)])
        return [_Statement(self.line + start, self.lines[start:end]) for start, end in bounds]


def problem_of(error: SyntaxError) -> str:
    return re.sub(r"^Parser error [^:]*: ", "", error.msg)[:200].rstrip(".")


def sound_quads(staging: Staging, text: IO[str], syntax: RdfFormat, base: str) -> Iterator[Quad]:
    """The quads of every statement that is not broken. Those that are go to `staging.broken`."""
    lines = enumerate(lines_of(text), 1)
    if syntax in (RdfFormat.N_TRIPLES, RdfFormat.N_QUADS):
        statements: Iterator[_Statement] = (_Statement(number, [line]) for number, line in lines)
    else:
        statements = _turtle_statements(staging, lines, syntax)
    reader = _Reader(staging, syntax, base)
    while batch := list(islice(statements, _BATCH)):
        yield from reader.quads(batch)
    note_names(staging, "broken statements were left out whole, on lines", reader.spans)


class _Reader:
    def __init__(self, staging: Staging, syntax: RdfFormat, base: str) -> None:
        self.staging = staging
        self.syntax = syntax
        self.base = base
        self.prefixes = ""
        self.spans: list[str] = []  # Of the broken statements that have several lines.

    def quads(self, statements: list[_Statement]) -> list[Quad]:
        """Halve the statements until the broken ones stand alone."""
        text = self.prefixes + "".join(line for statement in statements for line in statement.lines)
        parser = parse(text, self.syntax, base_iri=self.base)
        try:
            quads = list(parser)
        except SyntaxError as error:
            if len(parts := statements if len(statements) > 1 else statements[0].pieces()) > 1:
                return self.quads(parts[: len(parts) // 2]) + self.quads(parts[len(parts) // 2 :])
            self._skip(statements[0], problem_of(error))
            return []
        self.base = parser.base_iri or self.base
        self.prefixes = "".join(f"@prefix {name}: <{iri}> .\n" for name, iri in parser.prefixes.items())
        return quads

    def _skip(self, statement: _Statement, problem: str) -> None:
        if self.syntax not in (RdfFormat.N_TRIPLES, RdfFormat.N_QUADS) and _DIRECTIVE.match(
            statement.lines[0]
        ):
            raise _unskippable(self.staging, statement.line, problem)
        self.staging.broken(statement.line, problem)
        if last := max(place for place, line in enumerate(statement.lines) if line.strip() or not place):
            self.spans.append(f"{statement.line}-{statement.line + last}")


def _unskippable(staging: Staging, line: int, problem: str) -> BadInputError:
    return BadInputError(
        f"{staging.path}, line {line}: {problem}. Fix it: skipping it would change what the later lines mean."
    )


def _turtle_statements(
    staging: Staging, lines: Iterable[tuple[int, str]], syntax: RdfFormat
) -> Iterator[_Statement]:
    statement, open_quote, previous, indent = None, "", "", 0
    for number, line in lines:
        is_in_text = bool(open_quote)
        outline, open_quote = _outline(line, open_quote)
        if syntax == RdfFormat.TRIG:
            line, outline = _without_graph_braces(line, outline, statement is not None)
        elif syntax == RdfFormat.N3 and "{" in outline:
            raise BadInputError(f"{staging.path} has formulas, so no line can be skipped. Fix it as N3.")
        words = outline.strip()
        depth = len(outline) - len(outline.lstrip())
        if not statement:
            if not words:
                continue
            statement, indent = _Statement(number, []), depth
        elif (
            words and not is_in_text and depth <= indent and _could_end(previous) and words[0] not in "]).;,"
        ):
            statement.restarts.append(len(statement.lines))
        statement.lines.append(line)
        previous = outline if words else previous
        if not open_quote and (
            words.endswith(".") or (_DIRECTIVE.match(words) and len(statement.lines) == 1)
        ):
            yield statement
            statement = None
    if statement and open_quote:
        raise _unskippable(staging, statement.line, f"a text that opens with {open_quote} is never closed")
    if statement:
        yield statement


def _could_end(outline: str) -> bool:
    """Whether this line may be a statement's last, but for its full stop."""
    is_whole = outline[0].isspace() or len(outline.split()) >= 3
    return is_whole and not outline.rstrip().endswith((";", ",", "[", "("))


def _outline(line: str, open_quote: str) -> tuple[str, str]:
    """The line without its comment and with texts and IRIs masked, and the quote that it leaves open."""
    outline = ""
    while True:
        if open_quote:
            if not (end := _LONG_TEXT_END[open_quote].match(line, len(outline))):
                return outline.ljust(len(line), "x"), open_quote
            outline, open_quote = outline.ljust(end.end(), "x"), ""
        if not (token := _OPAQUE.search(line, len(outline))):
            return outline + line[len(outline) :], ""
        outline += line[len(outline) : token.start()]
        if token["comment"]:
            return outline, ""
        outline, open_quote = outline.ljust(token.end(), "x"), token["long"] or ""


def _without_graph_braces(line: str, outline: str, is_in_statement: bool) -> tuple[str, str]:
    """Named graphs are merged, so TriG may be read as Turtle. A closing brace also ends a statement."""
    while brace := _GRAPH_BRACE.search(outline):
        before = outline[: brace.start()].strip()
        needs_stop = brace[0] == "}" and (not before.endswith(".") if before else is_in_statement)
        line, outline = (
            text[: brace.start()] + (" . " if needs_stop else " ") + text[brace.end() :]
            for text in (line, outline)
        )
    return line, outline
