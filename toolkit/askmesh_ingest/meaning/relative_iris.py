"""Gives ids to what RDF files name by relative IRIs, such as `<#me>` and `<../bob/card.ttl#me>`.

Each file is its own base. But replies show ids, and kept examples hold them, so an id must not tell
where the files lie on the server, nor change when their folder is moved.
"""

from itertools import count
from pathlib import Path
from urllib.parse import quote, unquote

from askmesh_ingest.meaning.facts import Facts
from askmesh_ingest.meaning.owl import RDF, RDFS

_ROOT = "file:///"
_STEP, _STEPS = "~/", 8
# Stands for a file's folder in its staged facts. Each `../` of an IRI takes one step off it.
OWN_FOLDER = _ROOT + _STEP * _STEPS


def resolve_relative_iris(facts: Facts) -> None:
    """Rewrite the IRIs in `statements` that were staged relative to `OWN_FOLDER`."""
    facts.run(f"""
        CREATE TABLE relative AS
        SELECT source, iri, regexp_extract(iri, '^[^#?]*/') AS folder, bool_or(is_term) AS is_term FROM (
            SELECT source, subject AS iri, false AS is_term FROM statements
            UNION ALL SELECT source, relation, true FROM statements
            UNION ALL SELECT source, object, relation IN ('{RDF}type', '{RDFS}domain', '{RDFS}range')
                FROM statements WHERE datatype IS NULL)
        WHERE starts_with(iri, '{_ROOT}{_STEP}') GROUP BY ALL""")
    if used := facts.run("SELECT DISTINCT source, folder FROM relative"):
        own = {source: Path(facts.sources[source].path).parent for source, _ in used}
        labels = _labels(set(own.values()))
        shown = [(source, folder, _shown(folder, own[source], labels)) for source, folder in used]
        facts.put("shown_folders", "source INTEGER, folder TEXT, shown TEXT", shown)
        _rewrite(facts)
    facts.run("DROP TABLE relative")


def _labels(folders: set[Path]) -> dict[Path, str]:
    """For each folder, as few of its last parts as tell it from the others: none, if it is the only one."""
    size = next(n for n in count() if len({each.parts[::-1][:n] for each in folders}) == len(folders))
    return {each: "".join(f"{quote(part)}/" for part in each.parts[:0:-1][:size][::-1]) for each in folders}


def _shown(staged: str, own: Path, labels: dict[Path, str]) -> str:
    """How a staged folder appears in ids: below the nearest folder that holds imported files."""
    below, climbed = staged.removeprefix(_ROOT), _STEPS
    while climbed and below.startswith(_STEP):
        below, climbed = below.removeprefix(_STEP), climbed - 1
    folder = [own, *own.parents][min(climbed, len(own.parents))] / unquote(below).lstrip("/")
    for known in (folder, *folder.parents):
        if known in labels:
            return (
                _ROOT + labels[known] + "".join(f"{quote(part)}/" for part in folder.relative_to(known).parts)
            )
    return _ROOT + "../" * climbed + below


def _rewrite(facts: Facts) -> None:
    # Two files' `<#knows>` is one property, and their `<#Person>` one class, or a count would miss one file.
    facts.run(f"""
        CREATE OR REPLACE TABLE relative AS
        SELECT source, iri, if(bool_or(is_term) OVER (PARTITION BY id),
            '{_ROOT}' || regexp_extract(id, '#.*|[^/#]*$'), id) AS id
        FROM (SELECT source, iri, is_term, shown || iri[len(folder) + 1:] AS id
            FROM relative JOIN shown_folders USING (source, folder))""")
    for column, condition in [("subject", "true"), ("relation", "true"), ("object", "datatype IS NULL")]:
        facts.run(f"""
            UPDATE statements SET {column} = id FROM relative
            WHERE statements.source = relative.source AND {column} = iri AND {condition}""")
