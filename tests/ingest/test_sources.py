"""Changing what is imported: again, with corrections, and when it goes wrong."""

import subprocess
import sys
import time

import pytest

from askmesh.backends.elements import Kind
from askmesh.errors import BadInputError
from askmesh_ingest.account import stored_account
from askmesh_ingest.mapping import write_mapping
from askmesh_ingest.sources import apply_mapping, remove_sources

FOUNDER = {"firms.tsv": "Brindle Works\tfounder\tOna Quill\n"}
FACTS = {("Brindle Works", "founder", "Ona Quill")}
TABLES = {
    "crew.csv": "id,name,handle,grade,berth\n1,Ann,Skip,2,2\n2,Bo,Cook,3,2\n",
    "cabins.csv": "id,name,bunks\n1,Fore,2\n2,Aft,4\n3,Mid,2\n",
}


def test_a_file_imported_again_replaces_its_facts(load):
    home = load(FOUNDER).home
    assert len(load(FOUNDER, home).edges) == 1
    load({"people.tsv": "Ona Quill\tborn in\tLeeds\n"}, home)
    data = load({"firms.tsv": "Brindle Works\tfounder\tBram Quill\n"}, home)
    assert data.facts == {("Brindle Works", "founder", "Bram Quill"), ("Ona Quill", "born in", "Leeds")}
    graph = data.graph
    assert [graph.sources[source] for source in graph.edge_sources[:1]] == ["firms.tsv"]
    assert sorted(graph.edge_sources) == [0, 0, 1, 1]


def test_sources_are_removed_without_their_files(load, reopen, tmp_path):
    home = load(FOUNDER | {"more/people.tsv": "Ona Quill\tborn in\tLeeds\n"}).home
    (tmp_path / "firms.tsv").unlink()
    with pytest.raises(BadInputError, match="askmesh sources"), home.draft() as draft:
        remove_sources(draft, ["other.tsv"])
    with home.draft() as draft:
        remove_sources(draft, [str(tmp_path / "more")])
    assert reopen(home).facts == FACTS
    with home.draft() as draft:
        remove_sources(draft, ["firms.tsv"])
    assert home.current().parts == {}


def test_a_folder_says_what_it_passed_over(load, tmp_path):
    (folder := tmp_path / "in").mkdir()
    for name, content in (FOUNDER | {"notes.txt": "Hello, you", "logo.png": "", ".hidden.csv": "x"}).items():
        (folder / name).write_text(content)
    data = load([folder])
    assert data.facts == FACTS
    assert data.account.notes == ["Not imported: logo.png, notes.txt. Add documents with `askmesh index`."]


def test_a_folder_of_prose_is_sent_to_index(load, tmp_path):
    (folder := tmp_path / "in").mkdir()
    (folder / "history.txt").write_text("Our story\n\nWe opened in 1961.\nWe moved twice.\n")
    with pytest.raises(BadInputError, match="askmesh index"):
        load([folder])


def correct(home, path, *edits):
    path.unlink(missing_ok=True)
    write_mapping(stored_account(home.current()).mapping, path)
    text = path.read_text()
    for old, new in edits:
        assert old in text
        text = text.replace(old, new, 1)
    path.write_text(text)
    with home.draft() as draft:
        apply_mapping(draft, path)


def test_corrections_apply_and_outlive_imports(load, reopen, tmp_path):
    home, path = load(TABLES).home, tmp_path / "mapping.toml"
    correct(home, path, ("[tables.crew.references]", '[tables.crew.references]\nberth = "cabins"'))
    correct(
        home,
        path,
        ('label = "crew"\nsynonyms = []', 'label = "sailor"\nsynonyms = ["hand"]'),
        ('label = "grade"\nsynonyms = []\nkind = "number"', 'label = "rank"\nkind = "text"'),
        ("\n[aliases]", '\n[aliases]\nAft = ["the stern"]'),
    )
    assert ("Ann", "berth", "Aft") in reopen(home).facts
    data = load({"cabins.csv": "id,name,bunks\n1,Fore,yes\n2,Aft,no\n"}, home)
    assert ("Ann", "berth", "Aft") in data.facts
    assert data.type_of("Ann")[1:] == ("sailor", ("hand",))
    assert data.values("rank") == {"2", "3"}
    assert data.called("the stern") == ["Aft"]
    assert data.values("bunks") == {(Kind.BOOLEAN, 0), (Kind.BOOLEAN, 1)}  # Not corrected, so inferred again.


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[tables.crew]\nname = ["handel"]', 'Did you mean "handle"'),
        ('[relations."crew.age"]\nlabel = "x"', "no such relation"),
        ('[tables.crew]\nnames = ["handle"]', "tables.crew.names"),
        ("[tables", "not TOML"),
    ],
)
def test_a_wrong_mapping_is_refused(load, tmp_path, text, message):
    (tmp_path / "mapping.toml").write_text(text)
    with pytest.raises(BadInputError, match=message):
        load(TABLES, mapping=tmp_path / "mapping.toml")


def test_a_killed_import_leaves_the_graph_as_it_was(load, reopen, tmp_path):
    home = load(FOUNDER).home
    (large := tmp_path / "large.tsv").write_text("".join(f"A{n}\tnext\tA{n + 1}\n" for n in range(300_000)))
    store = home.path / "store"
    before = set(store.iterdir())
    command = [sys.executable, "-m", "askmesh_cli", "import", large, "--home", home.path]
    with subprocess.Popen(command) as process:
        while len(set(store.iterdir()) - before) < 2 and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    assert reopen(home).facts == FACTS
    left = set(store.iterdir()) - before
    assert load(FOUNDER, home).facts == FACTS
    assert left and not left & set(store.iterdir())


@pytest.mark.parametrize("room", [2_000, 20_000])
def test_a_full_disk_leaves_the_graph_as_it_was(load, reopen, tmp_path, room):
    home = load(FOUNDER).home
    (more := tmp_path / "more.tsv").write_text("".join(f"A{n}\tnext\tA{n + 1}\n" for n in range(400)))
    before = sorted(home.path.rglob("*"))
    # The child limits itself, since a preexec_fn would fork this process beside gRPC's threads.
    limited = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room}))"
    program = f"{limited}; from askmesh_cli.main import main; main()"
    command = [sys.executable, "-c", program, "import", more, "--home", home.path]
    result = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert result.returncode == 1
    assert result.stderr.count("\n") == 1 and "disk space" in result.stderr
    assert sorted(home.path.rglob("*")) == before
    assert reopen(home).facts == FACTS


def test_the_commands(cli, tmp_path):
    for name, content in (TABLES | {"\x1b[2J.tsv": FOUNDER["firms.tsv"]}).items():
        (tmp_path / name).write_text(content)

    def run(*arguments):
        result = cli(*arguments, "--home", tmp_path / ".home", cwd=tmp_path)
        assert "\x1b" not in result.stdout
        return result.stdout or result.stderr

    assert "askmesh import" in run("schema")
    account = run("import", ".", "--no-teach")
    assert "crew: 2 rows, named by name; key id" in account
    assert run("schema") == account
    run("schema", "--write", "mapping.toml")
    assert "there already" in run("schema", "--write", "mapping.toml")
    (tmp_path / "mapping.toml").write_text('[tables.crew]\nname = ["handle"]')
    assert "crew: 2 rows, named by handle" in run("schema", "--apply", "mapping.toml", "--no-teach")
    listing = run("sources", "--remove", "crew.csv", "--no-teach")
    assert "cabins.csv" in listing and "crew.csv" not in listing
