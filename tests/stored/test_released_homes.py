"""Homes as earlier releases stored them, each written by `make_home.py` with that release installed.

The first release had no suggestions or review, so its home has only what `store_data` writes.
"""

import json
import re
import shutil
import tarfile
from pathlib import Path

import duckdb
import pytest

from askmesh.catalog.tables import ROWS_FILE
from askmesh.home import FORMAT_VERSION, Home
from askmesh.profiles import COMPACT
from askmesh.rows import selected_in
from askmesh.suggestions import stored_suggestions
from askmesh.v1.entity_linker_pb2 import LinkRequest
from askmesh.v1.gateway_pb2 import SendFeedbackRequest
from askmesh.v1.memory_ranker_pb2 import RankRequest
from askmesh.v1.review_pb2 import ReportRequest
from askmesh_cli.upgrading import upgraded
from askmesh_gateway.review.feedback import stored_feedback
from askmesh_gateway.review.service import Review
from askmesh_gateway.review.store import ReviewStore
from askmesh_ingest.account import stored_account
from askmesh_ingest.documents.indexer import index_documents
from askmesh_ingest.sources import add_sources
from askmesh_linker.predictor import SHIPPED_WEIGHTS
from askmesh_linker.service import Linker
from askmesh_ranker.model.scorer import shipped_weights
from askmesh_ranker.service import Ranker
from askmesh_ranker.taught.questions import read_taught
from askmesh_teach.corpora.examples import stored_examples
from askmesh_teach.training.lessons import adapt

ARCHIVES = sorted(Path(__file__).parent.glob("home-*.tar.xz"))
WITH_REVIEW = [archive for archive in ARCHIVES if "aef2467" not in archive.name]
NETWORKS = (SHIPPED_WEIGHTS, shipped_weights(COMPACT))
STORED_ANSWERS = {
    "Who founded Brindle Works?": ["Edda Voss"],
    # By an alias from the mapping file.
    "How many tons does Old Faithful have?": ["40"],
    "Which boat has the most tons?": ["Fenn Star"],
    "When was the Sorrel lighthouse built?": ["1874"],
}


def unpacked(archive, folder):
    with tarfile.open(archive) as tar:
        tar.extractall(folder / "home", filter="data")
    return Home(folder / "home")


def selected(cli, home, questions):
    file = home.path.with_name("questions.jsonl")
    file.write_text("".join(json.dumps({"id": each, "question": each}) + "\n" for each in questions))
    result = cli("ask", "--questions", file, "--json", "--home", home.path)
    assert result.returncode == 0, result.stderr
    replies = map(json.loads, result.stdout.splitlines())
    return {reply["id"]: [one["text"] for one in reply["answers"] if one["selected"]] for reply in replies}


@pytest.mark.parametrize("archive", ARCHIVES, ids=lambda archive: archive.name)
def test_a_released_home_answers_and_takes_more_data(archive, cli, tmp_path):
    home = unpacked(archive, tmp_path)
    assert selected(cli, home, STORED_ANSWERS) == STORED_ANSWERS
    assert stored_account(home.current()).mapping.tables["crew"].ignore == ["wage"]

    (tmp_path / "more.tsv").write_text("Tansy Mill\tfounder\tNoor Hale\n")
    (tmp_path / "more.md").write_text("The Tansy bridge was opened in 1902.\n")
    with home.draft() as draft:
        account = add_sources(draft, [tmp_path / "more.tsv"])
        adapt(draft, teach=False)
    index_documents(home, [tmp_path / "more.md"])
    added = {"Who founded Tansy Mill?": ["Noor Hale"], "When was the Tansy bridge opened?": ["1902"]}
    assert selected(cli, home, STORED_ANSWERS | added) == STORED_ANSWERS | added
    assert account.mapping.tables["crew"].ignore == ["wage"]
    (example,) = stored_examples(home.current())
    assert (example.question, example.answers) == ("Who founded Zephyr Yard?", (("Tom Askew",),))


@pytest.mark.parametrize("archive", WITH_REVIEW, ids=lambda archive: archive.name)
def test_a_released_home_keeps_its_suggestions_feedback_and_reviews(archive, tmp_path):
    home = unpacked(archive, tmp_path)
    suggestions = stored_suggestions(home)
    upgraded(home)
    review = Review(home, ReviewStore(home.path / "review.sqlite"))
    assert len(suggestions) == 3 and stored_suggestions(home) == suggestions
    row = review.report(ReportRequest()).rows[0]
    assert (row.method, row.topic, row.scores, row.mean) == ("imported", "Close the pier", 1, 2)
    review.send_feedback(SendFeedbackRequest(question="Who sank?", verdict="VERDICT_UNANSWERABLE"))
    assert stored_feedback(review.store) == [
        ("Who steers the Marl Swift?", ["Bram Marsh"], "corrected", ["Ona Quill"]),
        ("Who sank?", [], "unanswerable", []),
    ]


def test_an_upgrade_brings_back_rows_and_names_the_files_to_import_again(tmp_path, capsys):
    home = unpacked(Path(__file__).with_name("home-042d6df.tar.xz"), tmp_path)
    manifest = upgraded(home).current()
    assert {manifest.format_of(part) for part in manifest.parts} == {FORMAT_VERSION}
    assert not any((manifest.folder("lessons") / shipped.name).exists() for shipped in NETWORKS)
    assert [each.question for each in read_taught(manifest.folder("lessons"))] == ["Who founded Zephyr Yard?"]
    with duckdb.connect(manifest.folder("graph") / ROWS_FILE, read_only=True) as rows:
        assert rows.sql("SELECT count(*), sum(amount) FROM expenses").fetchall() == [(6, 140)]
        assert rows.sql("SELECT count(*), sum(rent) FROM sheds").fetchall() == [(2, 350)]
        assert "wage" not in rows.table("crew").columns
    account = stored_account(manifest)
    assert account.mapping.tables["hook"].references == {"x": "crane"}
    told = capsys.readouterr().err
    for lines in (told.splitlines(), account.notes):
        assert re.findall(r"Import \S*/(\S+) again", "\n".join(lines)) == ["fares.csv", "offers.xlsx"]
    assert upgraded(home).current().id == manifest.id and not capsys.readouterr().err


def test_services_answer_before_the_upgrade_and_pass_over_the_old_weights(tmp_path):
    # The archive has zeros for the adapted weights, which would answer nothing.
    home = unpacked(Path(__file__).with_name("home-042d6df.tar.xz"), tmp_path)
    linker, ranker = Linker(home), Ranker(home, "cpu")
    for question in ("Who founded Brindle Works?", "Which boat has the most tons?"):
        mentions = linker.link(LinkRequest(question=question)).mentions
        reply = ranker.rank(RankRequest(question=question, mentions=mentions))
        assert [answer.text for answer in selected_in(reply)] == STORED_ANSWERS[question]


def test_an_upgrade_ignores_secrets_that_were_stored(tmp_path):
    home = unpacked(ARCHIVES[0], tmp_path)
    for file in home.path.glob("store/*/source.json"):
        file.write_text(file.read_text().replace('"grade"', '"password"'))
    account = stored_account(upgraded(home).current())
    assert account.mapping.tables["crew"].ignore == ["password", "wage"]
    assert any("crew.csv again" in note and "password" in note for note in account.notes)


def test_an_upgrade_does_not_double_a_file_that_had_moved(tmp_path):
    home = unpacked(ARCHIVES[0], tmp_path)
    manifest = json.loads(home.manifest_file.read_text())
    parts = manifest["versions"][0]["parts"]
    part = next(part for part in parts if "expenses" in part)
    copy = shutil.copytree(home.path / "store" / parts[part], home.path / "store" / ("a" * 16))
    (copy / "source.json").write_text((copy / "source.json").read_text().replace("/tables/", "/moved/"))
    parts[part.replace("/tables/", "/moved/")] = copy.name
    home.manifest_file.write_text(json.dumps(manifest))
    assert any(
        line.startswith("expenses: 6 rows") for line in stored_account(upgraded(home).current()).tables
    )


def test_a_home_that_cannot_be_upgraded_is_left_as_it_was(tmp_path, capsys):
    home = unpacked(ARCHIVES[0], tmp_path)
    before = home.current()
    (before.folder(next(part for part in before.parts if "crew" in part)) / "0.parquet").write_bytes(b"PAR1")
    assert upgraded(home).current().parts == before.parts
    assert "not upgraded" in (told := capsys.readouterr().err) and "crew.csv is damaged" in told
