"""Keeps passwords, their hashes and API keys out of the data folder."""

import re
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from askmesh.english.words import identifier_words
from askmesh_ingest.english import local_name
from askmesh_ingest.staged import Layout, Source, StagedTable

# These are sought in a heading's words, run together.
_SECRET = re.compile(
    r"pass(word|wd|phrase|code)|pwd|passhash|pwhash|clientsecret|appsecret|(security|secret)answer"
    r"|(api|app|access|secret|private|auth|encryption|signing|ssh|licen[cs]e)(key|secret)"
    r"|(api|access|auth|bearer|refresh|session|reset|oauth|secret|security|remember|csrf)token"
)
# Words that make a heading a fact about a secret, as in "password changed at".
_ABOUT = re.compile(
    r"\b(has|is|requires?|required|needs?|uses?|must|id|name|label|type|at|on|date|time|age|days|count|number"
    r"|length|policy|strength|attempts|status|scopes?|expir\w+|\w*(chang|updat|creat|enabl|protect|revok|us)ed"
    r"|resets|manager|owner|user(?= ?$))\b"
)
# These may as well be a pass in an exam or a doctor's credentials, so their values must look like secrets.
_PERHAPS_SECRET = re.compile(r"\b(pass|pw|token|secret|credential)s?\b")
_HELD = re.compile(r"(key|value|token|hash|secret)")  # The column of a table of secrets that holds them.
# The standard forms of password hashes and private keys, and the keys of some well-known services.
_SECRET_VALUE = (
    r"^(\$(2[abxy]?|argon2\w*|scrypt|pbkdf2[-\w]*|apr1|[156PHy])\$\S{16}|(pbkdf2|scrypt|argon2)[\w:]*\$\S{16}"
    r"|\{S?SHA\d*\}\S{16}|[sr]k_(live|test)_\w{10}|sk-(proj-|ant-api\d+-)?\w{20}|A[KS]IA[A-Z0-9]{16}$|gh[pousr]_\w{20}"
    r"|github_pat_\w{20}|xox[abps]-\d|AIza[-\w]{35}$|eyJ[-\w]+\.eyJ|-----BEGIN [A-Z ]*PRIVATE KEY)"
)
_SAMPLE_ROWS = 2_000
_SHORTEST_KEY = 18


def _words(heading: str) -> str:
    # A graph export puts the type after the name, as in `password:string`.
    return identifier_words(re.sub(r":\w+(\[\])?$|\(.*\)$", "", heading))


def _names_a_secret(heading: str) -> bool:
    words = _words(heading)
    return bool(_SECRET.search(words.replace(" ", ""))) and not _ABOUT.search(words)


def find_secrets(folder: Path, table: StagedTable) -> list[str]:
    """The headings, or else the relations, that hold secrets."""
    if not table.rows:
        return []
    if table.layout != Layout.TABLE:
        column = pq.read_table(folder / table.file, columns=["relation"], read_dictionary=["relation"])[
            "relation"
        ]
        relations = {relation for chunk in column.chunks for relation in chunk.dictionary.to_pylist()}
        return sorted(relation for relation in relations if _names_a_secret(local_name(relation)))
    with pq.ParquetFile(folder / table.file) as file:
        sample = next(file.iter_batches(_SAMPLE_ROWS))
    return [
        heading
        for heading, cells in zip(table.columns, sample.columns, strict=False)
        if _holds_secrets(table.name, heading, cells.filter(pc.not_equal(cells, "")))
    ]


def _holds_secrets(table: str, heading: str, cells: pa.Array) -> bool:
    words = _words(heading)
    if _names_a_secret(heading) or (_HELD.fullmatch(words) and _names_a_secret(table)):
        return True
    if not len(cells):
        return False
    if _PERHAPS_SECRET.search(words) and not _ABOUT.search(words) and 2 * len(cells.unique()) > len(cells):
        # One long word, with both letters and other characters.
        is_opaque = pc.match_substring_regex(cells, r"^\S{6,}$")
        for pattern in (r"\pL", r"[^\pL,.]"):
            is_opaque = pc.and_(is_opaque, pc.match_substring_regex(cells, pattern))
        if 2 * is_opaque.true_count >= len(cells):
            return True
    return bool(2 * pc.match_substring_regex(cells, _SECRET_VALUE).true_count > len(cells))


def withhold_secrets(source: Source) -> None:
    """Write the staged tables again without their secrets, and say so in the source's notes."""
    for table in source.tables:
        file, table.withheld = source.folder / table.file, find_secrets(source.folder, table)
        if table.layout == Layout.TABLE:
            cells, named = _without_secret_cells(pq.read_table(file), table)
        elif named := table.withheld:
            cells = pq.read_table(file)
            cells = cells.filter(pc.invert(pc.is_in(cells["relation"], pa.array(named))))
        if named:
            pq.write_table(cells, file)
            table.rows = len(cells)
            source.notes.append(
                f"Left out of {table.name} as secrets, and not stored: {', '.join(named)}. "
                "To keep them, import it with --keep-secrets."
            )


def _without_secret_cells(cells: pa.Table, table: StagedTable) -> tuple[pa.Table, list[str]]:
    """A key among other values goes alone, without its column."""
    named = []
    for index, heading in enumerate(table.columns):
        if heading in table.withheld:
            cells = cells.set_column(index, f"c{index}", pa.repeat("", len(cells)))
            named.append(heading)
        elif (pc.max(pc.binary_length(cells[index])).as_py() or 0) >= _SHORTEST_KEY:
            is_secret = pc.match_substring_regex(cells[index], _SECRET_VALUE)
            if count := pc.sum(is_secret).as_py():
                cells = cells.set_column(index, f"c{index}", pc.if_else(is_secret, "", cells[index]))
                named.append(f"{count:,} of the cells of {heading}")
    return cells, named
