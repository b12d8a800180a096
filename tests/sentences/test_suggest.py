import json
import socket

import pytest

from askmesh.backends.local.graph import LocalGraph
from askmesh.documents import PART, DocumentIndex
from askmesh.errors import StorageError
from askmesh.home import Home
from askmesh.suggestions import stored_suggestions
from askmesh.v1.common_pb2 import Snippet
from askmesh_cli.demo_home import demo_home
from askmesh_ingest.documents.indexer import index_documents
from askmesh_ingest.sources import add_sources
from askmesh_teach.suggest import from_text
from askmesh_teach.suggest.clause import main_clause
from askmesh_teach.suggest.from_graph import graph_suggestions
from askmesh_teach.suggest.from_text import text_suggestions
from askmesh_teach.training.lessons import adapt

ASKED = {
    "Maria Santos founded Brindle Works.": ("Who founded Brindle Works?", "Maria Santos"),
    "The Marl Bridge (a toll road) opened in 1932, and still stands.": (
        "When did the Marl Bridge open?",
        "1932",
    ),
    "The Tarn Tower was designed by the Danish architect Peter Berg.": (
        "Who designed the Tarn Tower?",
        "Peter Berg",
    ),
    "The Tarn Canal is famous. It is 82 kilometres long.": ("How long is the Tarn Canal?", "82 kilometres"),
    "Employees get 25 days of paid leave.": ("How many days of paid leave do employees get?", "25"),
    "The warranty lasts 24 months.": ("How long does the warranty last?", "24 months"),
    "Backups are stored in Frankfurt.": ("Where are backups stored?", "Frankfurt"),
    "The default port is 8080.": ("What is the default port?", "8080"),
}
NOT_ASKED = [
    "John Smith did not invent the radio.",
    "Critics said that the Vale Tunnel opened in 1950.",
    "The Vale Tunnel may open in 2031.",
    "Contractors get 10 days of leave if the manager agrees.",
    "The theatre was built in 1939.",
    "The Vale Tunnel opened in 1950 as a...",
    "They moved to Paris in 1920.",
    "This building was designed by Anna Lind.",
    "Il ponte di Valdoro fu aperto nel 1932.",
]


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path / "home")


def index(home, texts):
    path = home.path.with_name("notes.jsonl")
    path.write_text("".join(json.dumps({"title": str(n), "text": t}) + "\n" for n, t in enumerate(texts)))
    index_documents(home, [path])
    return DocumentIndex(home.current().folder(PART))


def add_graph(home, *triples):
    path = home.path.with_name("graph.tsv")
    path.write_text("".join("\t".join(triple) + "\n" for triple in triples))
    with home.draft() as draft:
        add_sources(draft, [path])
        adapt(draft, teach=False)
    return LocalGraph(home.current().folder("graph"))


def test_plain_statements_become_questions_and_hedged_or_leaning_ones_do_not(home):
    found = text_suggestions(index(home, [*ASKED, *NOT_ASKED]))
    assert {(each.question, each.answers[0][0]) for each in found} == set(ASKED.values())


def test_a_barren_run_of_sentences_is_sampled_and_what_follows_it_is_read_in_full(monkeypatch):
    monkeypatch.setattr(from_text, "_BATCH", 4)
    parsed = []
    monkeypatch.setattr(from_text, "main_clause", lambda doc: parsed.append(doc) or main_clause(doc))
    barren = ["They moved away."] * 300
    fruitful = [f"The Marl Bridge opened in {year}." for year in range(1900, 1980)]
    sentences = [from_text._Worthy(0, text, "", Snippet()) for text in barren + fruitful]
    assert [worthy.sentence for worthy, _ in from_text._rewritten(sentences, set())] == fruitful
    assert len(parsed) < len(sentences)
    parsed.clear()
    assert list(from_text._rewritten(sentences[:300], set())) == []
    assert len(parsed) < 50


def test_a_noun_that_many_documents_use_must_be_named(home):
    texts = [f"The museum has {count} rooms." for count in (11, 12, 13)]
    assert len(list(text_suggestions(index(home, texts[:1])))) == 1
    assert list(text_suggestions(index(home, texts))) == []


def test_a_graph_question_lists_every_answer_and_is_asked_once(home):
    founders = [("Brindle Works", "founder", name) for name in ("Ona Quill", "Bram Quill")]
    found = list(graph_suggestions(add_graph(home, *founders, ("Tarn Mills", "founder", "Ada Berg"))))
    assert len({each.question for each in found}) == len(found)
    (asked,) = (each for each in found if each.kind == "1 hop" and "Brindle Works" in each.question)
    assert asked.answers == (("Bram Quill",), ("Ona Quill",))


def test_suggestions_are_a_question_file_for_eval_and_the_examples_of_the_page(cli, home, tmp_path):
    add_graph(home, ("Brindle Works", "founder", "Ona Quill"))
    index(home, ["The Marl Bridge is 412 metres long."])
    run = cli("suggest", "--home", home.path)
    lines = [json.loads(line) for line in run.stdout.splitlines()]
    assert all(line["generated"] for line in lines)
    assert [line["answers"] for line in lines[:2]] == [["Ona Quill"], ["412 metres"]]
    assert "How long is the Marl Bridge?" in stored_suggestions(home)
    (tmp_path / "questions.jsonl").write_text(run.stdout)
    report = json.loads(cli("eval", tmp_path / "questions.jsonl", "--json", "--home", home.path).stdout)
    missed = {miss["question"] for miss in report["misses"]}
    assert stored_suggestions(home) == [line["question"] for line in lines if line["question"] not in missed]


def test_suggestions_are_not_sent_to_a_search_service(cli, home):
    index(home, ["The Marl Bridge is 412 metres long."])
    with socket.create_server(("127.0.0.1", 0)) as service:
        url = f"http://127.0.0.1:{service.getsockname()[1]}"
        cli("suggest", "--home", home.path, env={"ASKMESH_SEARXNG_URL": url})
        service.setblocking(False)
        with pytest.raises(BlockingIOError):
            service.accept()
    assert stored_suggestions(home) == ["How long is the Marl Bridge?"]


def test_with_nothing_to_ask_about_nothing_is_written(cli, home):
    run = cli("suggest", "--home", home.path)
    assert (run.returncode, run.stdout) == (1, "") and "askmesh index" in run.stderr
    assert not home.path.exists()


def test_the_first_stored_format_opens_and_a_later_or_broken_one_is_explained(home):
    assert stored_suggestions(home) == []
    (file := home.path / "store" / ("a" * 16) / "suggestions.json").parent.mkdir(parents=True)
    versions = [{"id": "old", "parts": {"suggestions": file.parent.name}}]
    home.manifest_file.write_text(json.dumps({"format_version": 1, "versions": versions}))
    file.write_text('{"format_version": 1, "questions": ["Who?"]}')
    assert stored_suggestions(home) == ["Who?"]
    for content, advice in (('{"format_version": 2}', "Upgrade"), ("{", "askmesh suggest")):
        file.write_text(content)
        with pytest.raises(StorageError, match=advice):
            stored_suggestions(home)


def test_the_demo_answers_its_own_examples(cli, tmp_path):
    examples = stored_suggestions(Home(demo_home()))
    (tmp_path / "examples.jsonl").write_text(
        "".join(json.dumps({"question": each}) + "\n" for each in examples)
    )
    run = cli("ask", "--demo", "--json", "--questions", tmp_path / "examples.jsonl")
    replies = [json.loads(line) for line in run.stdout.splitlines()]
    assert len(replies) == len(examples) > 0
    assert all(reply["answers"][0]["selected"] for reply in replies)
