"""Keeps passwords, their hashes and API keys out of the data folder."""

import re
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from askmesh.english.words import identifier_words
from askmesh_ingest.english import local_name
from askmesh_ingest.staged import Layout, Source, StagedTable

# The words of a heading, run together. They end with the secret, so "password changed at" is none.
_SECRET_HEADING = re.compile(
    r"(?:pass(?:word|wd|phrase|code)|pwd|passhash|pwhash|secret|credential"
    r"|(?:api|app|access|secret|private|auth|encryption|signing|ssh|licen[cs]e)key"
    r"|(?:api|access|auth|bearer|refresh|session|reset|oauth|secret|security|remember|csrf)token"
    r"|(?:security|secret)answer)"
    r"s?(?:hash(?:ed)?|digest|salt|enc|encrypted|plain(?:text)?|clear|md5|sha\d*|bcrypt|value|confirm\w*|\d+)?$"
)
_FLAG = re.compile(r"(?:has|is|requires?|needs?|uses?|must|change|top|trade|number of)\b")
# The standard forms of password hashes and private keys, and the keys of some well-known services.
_SECRET_VALUE = (
    r"^(\$(2[abxy]?|argon2\w*|scrypt|pbkdf2[-\w]*|apr1|[156PHy])\$\S{16}|(pbkdf2|scrypt|argon2)[\w:]*\$\S{16}"
    r"|\{S?SHA\d*\}\S{16}|[sr]k_(live|test)_\w{10}|sk-[-\w]{20}|A[KS]IA[A-Z0-9]{16}$|gh[pousr]_\w{20}"
    r"|github_pat_\w{20}|xox[abps]-\d|AIza[-\w]{35}$|eyJ[-\w]+\.eyJ|-----BEGIN [A-Z ]*PRIVATE KEY)"
)
_SAMPLE_ROWS = 2_000


def names_a_secret(heading: str) -> bool:
    # A graph export puts the type after the name, as in `password:string`.
    words = identifier_words(re.sub(r":\w+(\[\])?$|\(.*\)$", "", heading))
    return bool(_SECRET_HEADING.search(words.replace(" ", ""))) and not _FLAG.match(words)


def find_secrets(folder: Path, table: StagedTable) -> list[str]:
    """The headings, or else the relations, that hold secrets."""
    if not table.rows:
        return []
    if table.layout != Layout.TABLE:
        column = pq.read_table(folder / table.file, columns=["relation"], read_dictionary=["relation"])[
            "relation"
        ]
        relations = {relation for chunk in column.chunks for relation in chunk.dictionary.to_pylist()}
        return sorted(relation for relation in relations if names_a_secret(local_name(relation)))
    with pq.ParquetFile(folder / table.file) as file:
        sample = next(file.iter_batches(_SAMPLE_ROWS))
    return [
        heading
        for heading, cells in zip(table.columns, sample.columns, strict=False)
        if names_a_secret(heading) or _are_secrets(cells)
    ]


def _are_secrets(cells: pa.Array) -> bool:
    filled = cells.filter(pc.greater(pc.binary_length(cells), 15))
    return len(filled) > 0 and pc.match_substring_regex(filled, _SECRET_VALUE).true_count * 2 >= len(filled)


def withhold_secrets(source: Source) -> None:
    """Write the staged tables again without their secrets, and say so in the source's notes."""
    for table in source.tables:
        if not (secrets := find_secrets(source.folder, table)):
            continue
        file, table.withheld = source.folder / table.file, secrets
        cells = pq.read_table(file)
        if table.layout == Layout.TABLE:
            for index in (index for index, heading in enumerate(table.columns) if heading in secrets):
                cells = cells.set_column(index, f"c{index}", pa.repeat("", len(cells)))
        else:
            cells = cells.filter(pc.invert(pc.is_in(cells["relation"], pa.array(secrets))))
        pq.write_table(cells, file)
        table.rows = len(cells)
        source.notes.append(
            f"Left out of {table.name} as secrets, and not stored: {', '.join(secrets)}. "
            "To keep them, import it with --keep-secrets."
        )
