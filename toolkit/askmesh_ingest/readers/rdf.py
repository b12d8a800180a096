"""RDF in every syntax that pyoxigraph reads. It has no way to fetch a context, an entity or an import."""

import io
import re
from collections.abc import Callable, Iterator
from functools import partial
from urllib.parse import quote

from pyoxigraph import BlankNode, Literal, NamedNode, Quad, RdfFormat, Triple, parse

from askmesh.errors import BadInputError
from askmesh_ingest.meaning.relative_iris import OWN_FOLDER
from askmesh_ingest.readers.rdf_limits import check_json, check_turtle, check_xml
from askmesh_ingest.readers.rdf_recovery import problem_of, sound_quads
from askmesh_ingest.readers.records import cell_text
from askmesh_ingest.readers.staging import Row, Staging, uncompressed_name
from askmesh_ingest.staged import Layout

SYNTAXES = {
    ".ttl": RdfFormat.TURTLE,
    ".turtle": RdfFormat.TURTLE,
    ".nt": RdfFormat.N_TRIPLES,
    ".ntriples": RdfFormat.N_TRIPLES,
    ".nq": RdfFormat.N_QUADS,
    ".nquads": RdfFormat.N_QUADS,
    ".trig": RdfFormat.TRIG,
    ".n3": RdfFormat.N3,
    ".jsonld": RdfFormat.JSON_LD,
    ".json": RdfFormat.JSON_LD,
    ".rdf": RdfFormat.RDF_XML,
    ".rdfs": RdfFormat.RDF_XML,
    ".owl": RdfFormat.RDF_XML,
    ".xml": RdfFormat.RDF_XML,
}
_CHECKS = {RdfFormat.RDF_XML: check_xml, RdfFormat.JSON_LD: check_json}
_COLUMNS = ["subject", "relation", "object", "datatype", "language"]
_RDF_SUBJECT = "http://www.w3.org/1999/02/22-rdf-syntax-ns#subject"
_DOUBLE = "http://www.w3.org/2001/XMLSchema#double"
_XML_DECLARATION = re.compile(r"""\s*<\?xml\s[^>]*?encoding\s*=\s*["']([\w.-]+)[^>]*>""")
_XML_START = re.compile(r"\s*<(\?xml|!|[\w:]+\s)")


def read_rdf(staging: Staging) -> None:
    syntax = SYNTAXES[staging.suffix]
    name = re.sub(r"[^\w.~-]", lambda odd: quote(odd[0]), uncompressed_name(staging.path).name)
    base = OWN_FOLDER + name
    with staging.open_text() as text:
        if syntax == RdfFormat.RDF_XML:
            syntax = _syntax_of_ontology(staging, text)
        rewind = _xml_rewinder(staging, text) if syntax == RdfFormat.RDF_XML else partial(text.seek, 0)
        rewind()
        _CHECKS.get(syntax, check_turtle)(staging.path, text)
        rewind()
        # Unless it is lenient, the parser drops a JSON-LD node whose id has a space, and says nothing.
        is_document = syntax in (RdfFormat.RDF_XML, RdfFormat.JSON_LD)
        content = _with_vocabulary(text.read()) if syntax == RdfFormat.JSON_LD else text
        try:
            _stage(staging, parse(content, syntax, base_iri=base, lenient=is_document), syntax)
        except SyntaxError as error:
            if is_document or not error.lineno:
                raise _refusal(staging, error, syntax) from error
            if not staging.options.skip_broken:
                staging.broken(error.lineno, problem_of(error))
            rewind()
            _stage(staging, sound_quads(staging, text, syntax, base), syntax)


def _syntax_of_ontology(staging: Staging, text: io.TextIOWrapper) -> RdfFormat:
    """Ontology editors save any syntax under the same ending."""
    start = text.read(10_000)
    if not _XML_START.match(start):
        return RdfFormat.TURTLE
    if re.search(r"<Ontology\s[^>]*ontologyIRI", start):
        raise BadInputError(f"{staging.path} is in OWL/XML syntax. Save it as RDF/XML or Turtle.")
    return RdfFormat.RDF_XML


def _xml_rewinder(staging: Staging, text: io.TextIOWrapper) -> Callable[[], object]:
    """Decode as the XML declaration says, and give a way back to its end: the parser takes only UTF-8."""
    text.seek(0)
    declaration = _XML_DECLARATION.match(text.read(1_000))
    text.seek(0)
    if not declaration:
        return partial(text.seek, 0)
    # Like browsers, take Latin-1 to mean Windows-1252.
    if not text.encoding.startswith("utf") and not re.match(r"(?i)utf|.*(latin-?1|8859-1)$", declaration[1]):
        try:
            text.reconfigure(encoding=declaration[1])
        except LookupError as error:
            raise BadInputError(f"{staging.path} declares an {error}. Save it as UTF-8.") from error
    return lambda: (text.seek(0), text.read(declaration.end()))


def _with_vocabulary(document: str) -> str:
    """JSON-LD drops every member that its context does not define, unless there is a default vocabulary."""
    return f'{{"@context": {{"@vocab": "file:///#"}}, "@graph": [{document}]}}'


def _refusal(staging: Staging, error: SyntaxError, syntax: RdfFormat) -> BadInputError:
    problem = problem_of(error)
    if "remote context" in problem.lower() or "LoadDocumentCallback" in problem:
        return BadInputError(
            f"{staging.path} names a remote @context, which is never fetched. Put the context in the file."
        )
    place = f", line {error.lineno}" if error.lineno else ""
    return BadInputError(f"{staging.path}{place}: {problem}. Fix it as {syntax.name}.")


def _stage(staging: Staging, quads: Iterator[Quad], syntax: RdfFormat) -> None:
    rows = _rows(quads)
    if syntax == RdfFormat.JSON_LD:
        rows = map(_without_exponent, rows)
    staging.add_rows(staging.stem, Layout.RDF, _COLUMNS, rows)


def _without_exponent(row: Row) -> Row:
    """JSON-LD turns the number 19.99 into 1.999E1."""
    subject, relation, value, datatype, language = row
    if datatype == _DOUBLE and value and re.fullmatch(r"-?\d\.\d+E-?\d+", value):
        return subject, relation, cell_text(float(value)), datatype, language
    return row


def _rows(quads: Iterator[Quad]) -> Iterator[Row]:
    blanks: dict[str, str] = {}

    def identify(term: object) -> str:
        if isinstance(term, NamedNode):
            return term.value
        # The parser names anonymous nodes at random.
        return blanks.setdefault(term.value, f"_:{len(blanks)}") if isinstance(term, BlankNode) else str(term)

    for quad in quads:
        subject, relation, term = identify(quad.subject), quad.predicate.value, quad.object
        if isinstance(term, Triple):  # A statement about a statement stands between its two ends.
            yield subject, _RDF_SUBJECT, identify(term.subject), None, None
            relation, term = term.predicate.value, term.object
        if isinstance(term, Literal):
            yield subject, relation, term.value, term.datatype.value, term.language
        else:
            yield subject, relation, identify(term), None, None
