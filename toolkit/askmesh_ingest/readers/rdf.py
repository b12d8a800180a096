"""RDF in every syntax that pyoxigraph reads. It has no way to fetch a context, an entity or an import."""

import re
from collections.abc import Iterator

from pyoxigraph import BlankNode, Literal, NamedNode, Quad, RdfFormat, Triple, parse

from askmesh.errors import BadInputError
from askmesh_ingest.readers.rdf_limits import check_json, check_turtle, check_xml
from askmesh_ingest.readers.staging import Row, Staging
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
_XML_START = re.compile(r"\s*<(\?xml|!|[\w:]+\s)")


def read_rdf(staging: Staging) -> None:
    syntax = SYNTAXES[staging.suffix]
    with staging.open_text() as text:
        start = text.read(10_000)
        text.seek(0)
        if syntax == RdfFormat.RDF_XML and not _XML_START.match(start):
            syntax = RdfFormat.TURTLE  # Ontology editors save either under the same ending.
        elif syntax == RdfFormat.RDF_XML and re.search(r"<Ontology\s[^>]*ontologyIRI", start):
            raise BadInputError(f"{staging.path} is in OWL/XML syntax. Save it as RDF/XML or Turtle.")
        _CHECKS.get(syntax, check_turtle)(staging.path, text)
        text.seek(0)
        quads = parse(text, syntax, base_iri="file:///", lenient=syntax == RdfFormat.RDF_XML)
        staging.add_rows(staging.stem, Layout.RDF, _COLUMNS, _rows(staging, quads, syntax))


def _rows(staging: Staging, quads: Iterator[Quad], syntax: RdfFormat) -> Iterator[Row]:
    blanks: dict[str, str] = {}

    def identify(term: object) -> str:
        if isinstance(term, NamedNode):
            return term.value
        # The parser names anonymous nodes at random.
        return blanks.setdefault(term.value, f"_:{len(blanks)}") if isinstance(term, BlankNode) else str(term)

    while True:
        try:
            for quad in quads:
                subject, relation, term = identify(quad.subject), quad.predicate.value, quad.object
                if isinstance(term, Triple):  # A statement about a statement stands between its two ends.
                    yield subject, _RDF_SUBJECT, identify(term.subject), None, None
                    relation, term = term.predicate.value, term.object
                if isinstance(term, Literal):
                    yield subject, relation, term.value, term.datatype.value, term.language
                else:
                    yield subject, relation, identify(term), None, None
            return
        except SyntaxError as error:
            problem = re.sub(r"^Parser error [^:]*: ", "", error.msg)[:200].rstrip(".")
            if "remote context" in problem.lower() or "LoadDocumentCallback" in problem:
                raise BadInputError(
                    f"{staging.path} names a remote @context, which is never fetched. "
                    "Put the context in the file."
                ) from error
            if syntax in (RdfFormat.RDF_XML, RdfFormat.JSON_LD) or not error.lineno:
                place = f", line {error.lineno}" if error.lineno else ""
                raise BadInputError(f"{staging.path}{place}: {problem}. Fix it as {syntax.name}.") from error
            staging.broken(error.lineno, problem)
