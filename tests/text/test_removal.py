"""What is removed is gone, nothing outside a named folder comes in, and no reply shows the server's paths."""

import random
import shutil
import sqlite3

import pytest

from askmesh.documents import FILE, PART, DocumentIndex
from askmesh_cli.index import index
from askmesh_ingest.documents.indexer import Report, forget_documents, index_documents
from askmesh_ingest.documents.writer import upgrade_index

SECRET = "The vault code of Brindle Works is 48151."
# As release 042d6df wrote it.
OLD_SCHEMA = """
create table files (id integer primary key, path text unique, sha256 text);
create table passages (
    id integer primary key, file integer references files, title text, text text, url text,
    page integer, line integer, offset integer
);
create virtual table words using fts5 (
    title, text, content=passages, content_rowid=id, tokenize='porter unicode61 remove_diacritics 2'
);
"""


def write(folder, **texts):
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in texts.items():
        (folder / f"{name}.md").write_text(text)
    return folder


def indexed(home):
    passages = DocumentIndex(home.current().folder(PART)).spread(1000)
    return sorted((passage.snippet.url, passage.snippet.text) for passage in passages)


def write_old_index(home, texts):
    with home.draft() as draft:
        database = sqlite3.connect(draft.create(PART) / FILE)
        database.executescript(OLD_SCHEMA)
        for number, (path, passages) in enumerate(texts.items()):
            database.execute("insert into files values (?, ?, 'digest')", [number, str(path)])
            for text in passages:
                database.execute(
                    "insert into passages values (null, ?, 'Notes', ?, null, 0, 0, 0)", [number, text]
                )
        database.executescript("insert into words (words) values ('rebuild')")
        database.close()


def test_links_out_of_the_folder_are_named_and_not_followed(home, tmp_path, capsys):
    notes, private = write(tmp_path / "notes", a="Tea is hot."), write(tmp_path / "private", secret=SECRET)
    (notes / "link.md").symlink_to("../private/secret.md")
    (notes / "more").symlink_to(private)
    (notes / "twin.md").symlink_to("a.md")
    index([notes], home=home.path)
    assert "lead out of their folder: link.md, more." in capsys.readouterr().out
    assert indexed(home) == [("notes/a.md", "Tea is hot.")]
    # One that is named is wanted.
    index_documents(home, [notes / "link.md"])
    assert ("secret.md", SECRET) in indexed(home)
    assert forget_documents(home, [notes / "link.md"]).removed == 1


def test_a_file_that_becomes_a_link_out_leaves(home, tmp_path):
    notes = write(tmp_path / "notes", a="Tea is hot.", b="Ice is cold.")
    index_documents(home, [notes])
    (notes / "b.md").unlink()
    (notes / "b.md").symlink_to(write(tmp_path / "private", secret=SECRET) / "secret.md")
    assert index_documents(home, [notes]) == Report(unchanged=1, removed=1, links=[notes / "b.md"])


@pytest.mark.parametrize("command", [index_documents, forget_documents])
def test_what_an_old_release_reached_through_a_link_goes(home, tmp_path, command):
    notes, private = write(tmp_path / "notes", a="Tea is hot."), write(tmp_path / "private", secret=SECRET)
    (notes / "link.md").symlink_to(private / "secret.md")
    kept = {notes / "a.md": ["Tea is hot."], tmp_path / "other.md": ["Ice is cold."]}
    write_old_index(home, kept | {private / "secret.md": [SECRET]})
    command(home, [notes])
    assert ("other.md", "Ice is cold.") in indexed(home)
    assert b"48151" not in (home.current().folder(PART) / FILE).read_bytes()


@pytest.mark.parametrize("leaves_link", [False, True])
def test_a_moved_folder_never_doubles(home, tmp_path, leaves_link):
    notes = write(tmp_path / "notes", a="Tea is hot.", b="Ice is cold.", c="Gone soon.")
    index_documents(home, [notes])
    moved = write(notes.rename(tmp_path / "moved"), b="Ice melts.")
    (moved / "c.md").unlink()
    if leaves_link:
        notes.symlink_to(moved)
    assert index_documents(home, [moved]).unchanged == 1
    assert indexed(home) == [("moved/a.md", "Tea is hot."), ("moved/b.md", "Ice melts.")]


def test_a_missing_folder_is_not_taken_for_another_that_shares_a_file(home, tmp_path):
    disk = write(tmp_path / "disk", licence="Free.", a="Tea is hot.", b="Ice is cold.")
    index_documents(home, [disk])
    shutil.rmtree(disk)
    index_documents(home, [write(tmp_path / "notes", licence="Free.")])
    assert [name for name, _ in indexed(home)] == ["disk/a.md", "disk/b.md", "notes/licence.md"]


def test_no_byte_of_a_removed_or_changed_file_stays(home, tmp_path):
    chance, notes = random.Random(0), write(tmp_path / "notes", stays="Tea is hot.")
    present, dropped = {}, []
    for step in range(25):
        name, word = chance.choice("abcde"), "".join(chance.choices("0123456789", k=14))
        dropped += filter(None, [present.pop(name, None)])
        if (notes / f"{name}.md").exists() and step % 2:
            forget_documents(home, [notes / f"{name}.md"])
            (notes / f"{name}.md").unlink()
        else:
            present[name] = word
            index_documents(home, [write(notes, **{name: f"# {word}\n\nThe code is {word}. " * 40})])
        stored = b"".join(file.read_bytes() for file in home.path.rglob("*") if file.is_file())
        # FTS5 leaves out the start that a word shares with the one before it.
        assert not any(word[4:].encode() in stored for word in dropped)
        assert all(word.encode() in stored for word in present.values())


def test_a_file_keeps_its_path_from_the_named_folder(home, tmp_path, read):
    inner = write(tmp_path / "notes" / "works", vault=SECRET)
    index_documents(home, [tmp_path / "notes"])
    index_documents(home, [write(inner, vault=f"{SECRET} Keep it safe.") / "vault.md"])
    reply = read("What is the vault code of Brindle Works?")
    assert reply.answers[0].evidence[0].passage.snippet.url == "notes/works/vault.md"
    assert str(tmp_path) not in str(reply)


def test_an_old_index_reads_the_same_before_and_after_its_upgrade(home, tmp_path, read):
    notes = write(tmp_path / "notes", a="# Links\n\nA link carries 1\\.25 Gbps.")
    texts = ["A **link** carries 1\\.25 Gbps\\.", "Bridge is Marl Bridge, Length is 412 metres."]
    write_old_index(home, {notes / "a.md": texts})
    old = (home.current().folder(PART) / FILE).read_bytes()
    expected = [("a.md", "A link carries 1.25 Gbps."), ("a.md", texts[1])]
    assert indexed(home) == expected
    assert read("How long is the Marl Bridge?").answers[0].text == "412 metres"
    assert (home.current().folder(PART) / FILE).read_bytes() == old
    with home.draft() as draft:
        upgrade_index(draft)
    assert (home.current().folder(PART) / FILE).read_bytes() != old and indexed(home) == expected
    assert DocumentIndex(home.current().folder(PART)).search(["Marl"], 1)[0].is_row
    assert index_documents(home, [notes]).added == 1
    assert indexed(home) == [("notes/a.md", "A link carries 1.25 Gbps.")]
