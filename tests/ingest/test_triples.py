import gzip
import random

import numpy as np
import pytest

from askmesh.backends.elements import Kind
from askmesh.errors import BadInputError
from askmesh_ingest.staged import Layout

FOUNDED = ("Brindle Works", "founder", "Ona Quill")


def tsv(*triples):
    return "".join("\t".join(triple) + "\n" for triple in triples)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("g.tsv", tsv(FOUNDED)),
        ("g.txt", "Brindle Works|founder|Ona Quill"),
        ("g.csv", "Brindle Works, founder, Ona Quill\r\n"),
        ("g.tsv.gz", gzip.compress(tsv(FOUNDED).encode(), mtime=0)),
        ("g.csv", "Object,Predicate,Subject\nOna Quill,founder,Brindle Works\n"),
        ("g.jsonl", '{"head": "Brindle Works", "relation": "founder", "tail": "Ona Quill"}'),
    ],
    ids=["tabs", "bars", "commas", "gzip", "header", "jsonl"],
)
def test_one_line_is_a_graph(load, name, content):
    data = load({name: content})
    assert data.facts == {FOUNDED}
    assert data.called("brindle works") == ["Brindle Works"]
    assert data.members("founder") == ["Ona Quill"]


def test_every_spelling_of_a_relation_has_the_same_words(load):
    spellings = [
        "head office",
        "headOffice",
        "head_office",
        "ex:HEAD-OFFICE",
        "HEADOFFICE",
        "org.firm.head_office",
    ]
    data = load({"g.tsv": tsv(*[(f"Firm {n}", relation, "Leeds") for n, relation in enumerate(spellings)])})
    assert data.labels == {"head office"}
    assert {relation.owner for relation in data.graph.relations} == {"", "firm"}


def test_values_are_stored_unchanged(load):
    values = ['12" pipe', "Miller's Row", "007", "NA", '"Weird" Al']
    data = load({"g.tsv": tsv(*[("Shop", "has", value) for value in values])})
    assert data.facts == {("Shop", "has", value) for value in values}


def test_names_are_found_without_accents_underscores_suffix_or_article(load):
    data = load({"g.tsv": tsv(("Café Sørlund", "near", "the_old_mill_(ruin)"), ("C++", "near", "C"))})
    assert data.called("cafe sorlund") == ["Café Sørlund"]
    for key in ("the old mill ruin", "the old mill", "old mill"):
        assert data.called(key) == ["the_old_mill_(ruin)"]
    database = data.graph.database
    found = database.execute("""SELECT names.key FROM names JOIN name_words ON name_words.rowid = names.rank
        WHERE name_words MATCH '"c++"'""")
    assert found.fetchall() == [("c++",)]
    assert (7, "sorlund") in database.execute("SELECT length, word FROM words").fetchall()


def test_years_and_numbers_are_values_apart_from_things_of_that_name(load):
    data = load(
        {
            "g.tsv": tsv(
                ("1984", "published", "1949"), ("Dune", "published", "1965"), ("Wasp", "published", "1984"),
                ("Dune", "pages", "412"), ("Dune", "isbn", "9780441013593"),
            )
        }
    )  # fmt: skip
    assert data.values("published") == {(Kind.DATE, year * 10000) for year in (1949, 1965, 1984)}
    assert data.values("pages") == {(Kind.NUMBER, 412)}
    assert data.graph.find(["1984", "published=1984", "9780441013593"]).keys() == {
        "1984",
        "published=1984",
        "9780441013593",
    }


def test_freebase_conventions(load):
    data = load(
        {
            "g.tsv": tsv(
                ("ona", "people.person.spouse_s", "m.0a1"),
                ("m.0a1", "people.marriage.spouse", "bram"),
                ("ona", "common.topic.notable_types", "engineer"),
            )
        }
    )
    assert data.records() == [{"spouse": "bram"}]
    assert data.type_of("ona").label == "engineer"
    assert data.type_of("").label == "marriage"
    assert ("ona", "notable types", "engineer") in data.facts


def test_labels_and_aliases_name_opaque_ids(load):
    data = load(
        {"g.tsv": tsv(("Q1", "label", "Ona Quill"), ("Q1", "alias", "Oq"), ("Q1", "lives in", "Leeds"))}
    )
    assert data.facts == {("Ona Quill", "lives in", "Leeds")}
    assert data.called("oq") == ["Ona Quill"]


def test_types_are_inferred_from_the_ends_of_relations(load):
    books = [(f"Book {n}", "written_by", f"P{n % 4}") for n in range(8)]
    books += [(f"Book {n}", "edited_by", f"P{n % 3 + 2}") for n in range(8)]
    data = load({"g.tsv": tsv(*books, ("Book 1", "has_genre", "Crime"))})
    assert data.type_of("P0") == data.type_of("P4") != data.type_of("Book 1") == data.type_of("Book 7")
    assert data.members("editor") == ["P2", "P3", "P4"]
    assert data.type_of("Crime").label == "genre"


def test_a_broken_line_is_named_or_skipped_and_counted(load, tmp_path):
    lines = [f"Part {n}\tfits\tPart {n + 1}\n" for n in range(1000)]
    lines[616] = "Part 616 fits\tPart 617\n"
    with pytest.raises(BadInputError, match=r"g\.tsv, line 617: .*--skip-broken"):
        load({"g.tsv": "".join(lines)})
    assert not (tmp_path / "home0").exists()
    data = load({"g.tsv": "".join(lines)}, skip_broken=True)
    assert len(data.facts) == 999
    assert data.account.notes == ["Broken lines skipped in g.tsv: 1 (line 617)."]


def test_a_hub_keeps_every_edge(load):
    data = load({"g.tsv": tsv(*[("Hub", "stocks", f"Part {n}") for n in range(50_000)])})
    assert len(data.facts) == 50_000
    assert data.called("part 49999") == ["Part 49999"]


def test_three_columns_with_a_header_are_a_table_unless_told_otherwise(load):
    content = "person,role,team\nAnn,engineer,Core\nBo,designer,Web\n"
    assert ("Ann", "role", "engineer") in load({"t.csv": content}).facts
    assert ("Ann", "engineer", "Core") in load({"t.csv": content}, layout=Layout.TRIPLES).facts


@pytest.mark.parametrize("seed", range(3))
def test_the_snapshot_holds_exactly_the_triples_in_any_order(load, seed):
    rng = random.Random(seed)
    names = ["".join(rng.choices("abcé'-ß ", k=6)).strip() + "x" for _ in range(40)]
    triples = [
        (rng.choice(names), rng.choice(["likes", "owes", "met"]), rng.choice(names)) for _ in range(300)
    ]
    first = load({"g.tsv": tsv(*triples)})
    assert first.facts == set(triples)
    graph = first.graph
    backwards = set()
    for number, relation in enumerate(graph.relations):
        edges, objects = graph.edges(np.arange(len(graph.kinds)), 2 * number + 1)
        backwards |= {(s, relation.label, o) for s, o in zip(graph.targets[edges], objects, strict=True)}
    assert backwards == set(first.edges)
    rng.shuffle(triples)
    folders = [data.home.current().folder("graph") for data in (first, load({"g.tsv": tsv(*triples)}))]
    # DuckDB gives each of its files a random id, which the part's checksums then cover.
    for file in set(folders[0].iterdir()) - {folders[0] / "rows.duckdb", folders[0] / "format.json"}:
        assert file.read_bytes() == (folders[1] / file.name).read_bytes(), file.name
