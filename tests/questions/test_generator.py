from collections import Counter

import pytest
from rapidfuzz import fuzz

from askmesh.backends.elements import Kind
from askmesh.backends.local.moves import Exists, Start, Total
from askmesh.english.words import name_key
from askmesh_teach.corpora.generated.generator import KINDS, generate, samples
from askmesh_teach.corpora.generated.phrasebook import Phrasebook
from askmesh_teach.corpora.practice import practice_phrasings, write_practice_graphs


@pytest.fixture(scope="module", params=["library", "parliament", "peaks"])
def written(request, imported, practice_paths):
    """One graph of each format, with questions about it."""
    path = practice_paths[request.param]
    graph = imported(path)
    return graph, generate(graph, Phrasebook(graph), 1200, 1, practice_phrasings(path, graph))


def test_every_kind_and_relation_is_asked_about(written):
    graph, examples = written
    assert len(examples) == 1200
    has_codes = any(not name.key.isdigit() for name in graph.names.aliases())
    assert {example.kind for example in examples} == set(KINDS) - (set() if has_codes else {"naming"})
    moves = [move for example in examples for move in example.query or ()]
    paths = [(move.step,) if hasattr(move, "step") else getattr(move, "path", ()) for move in moves]
    assert {step >> 1 for path in paths for step in path} == set(range(len(graph.relations)))


def test_queries_have_answers_and_yes_is_as_likely_as_no(written):
    graph, examples = written
    verdicts = Counter()
    for example in examples:
        if example.query:
            result = graph.execute(example.query)
            if isinstance(example.query[-1], Exists):
                verdicts[result.computed] += 1
            elif isinstance(example.query[-1], Total):
                assert result.computed is not None, example
            else:
                assert len(result.nodes) and Kind.MEDIATOR not in map(graph.kind, result.nodes), example
    assert 0.3 < verdicts["yes"] / verdicts.total() < 0.7


def test_mentions_are_exactly_the_nodes_of_the_query(written):
    _, examples = written
    for example in examples:
        if example.query:
            used = {node for move in example.query for node in getattr(move, "nodes", ())}
            used |= {getattr(move, "rival", None) for move in example.query} - {None}
            assert {node for _, _, node in example.mentions} == used, example
        elif example.kind in ("absent name", "near miss"):
            assert [node for _, _, node in example.mentions].count(None) == 1, example


def test_spans_hold_names_and_unknown_names_are_unknown(written):
    graph, examples = written
    alike = []
    for example in examples:
        assert example.text.isprintable() and not set("{}|") & set(example.text), example
        for start, end, node in example.mentions:
            key = name_key(example.text[start:end])
            if node is None:
                assert not graph.names.nodes_called([key]), example
            else:
                alike.append(fuzz.partial_ratio(key, name_key(graph.describe([node])[node].name)) > 75)
    assert sum(alike) > 0.85 * len(alike)  # The rest are codes and words such as "Dutch".


def test_a_seed_gives_the_same_questions(written):
    graph, _ = written
    first, again, other = (generate(graph, Phrasebook(graph), 50, seed) for seed in (7, 7, 8))
    assert first == again != other


def test_samples_are_distinct_sentences(written):
    graph, _ = written
    shown = samples(graph, Phrasebook(graph), 5)
    assert len(set(shown)) == 5
    assert all(question[0].isupper() and question.endswith("?") for question in shown)


def test_a_graph_of_one_triple(from_triples):
    graph = from_triples(("Brindle Works", "founder", "Ona Quill"))
    book = Phrasebook(graph)
    examples = generate(graph, book, 300, 0)
    assert len(examples) == 300
    start = Start(tuple(graph.find(["Brindle Works"]).values()))
    asked = {
        example.text.lower().rstrip("?")
        for example in examples
        if example.query and example.query[0] == start
    }
    assert "who founded brindle works" in asked
    assert samples(graph, book, 5) == ["Who founded Brindle Works?"]


def test_labels_and_names_are_never_read_as_frames(from_triples):
    graph = from_triples(
        ("{x} (a|b)", "{0} (of)", "_ <word>"), ("A_B", "%", "{x} (a|b)"), ("A_B", "by", "007")
    )
    assert len(generate(graph, Phrasebook(graph), 300, 0)) == 300


def test_practice_graphs_depend_on_the_seed_alone(practice_paths, tmp_path):
    def contents(path):
        return [file.read_bytes() for file in (sorted(path.iterdir()) if path.is_dir() else [path])]

    assert len(practice_paths) >= 30
    for seed, is_same in ((0, True), (1, False)):
        for path in write_practice_graphs(tmp_path / str(seed), seed):
            assert (contents(path) == contents(practice_paths[path.stem])) == is_same
