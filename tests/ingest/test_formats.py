import datetime
import gzip
import io

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from askmesh.backends.elements import Kind
from askmesh.errors import BadInputError
from askmesh_ingest import limits

PETS = [
    {"name": "Rex", "born": datetime.date(2019, 3, 14), "weight": 12.5, "chipped": True},
    {"name": "Tib", "born": datetime.date(2020, 11, 2), "weight": 4.0, "chipped": False},
]


def workbook():
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in [["Our pets"], [], list(PETS[0]), *[list(pet.values()) for pet in PETS]]:
        book.active.append(row)
    book.save(saved)
    return saved.getvalue()


def parquet():
    pq.write_table(pa.Table.from_pylist(PETS), saved := io.BytesIO())
    return saved.getvalue()


LINES = [
    '{"name": "Rex", "born": "2019-03-14", "weight": 12.5, "chipped": true}',
    '{"chipped": false, "name": "Tib", "born": "2020-11-02", "weight": 4, "note": null}',
]
SAVED = {
    "pets.xlsx": workbook,
    "pets.parquet": parquet,
    "pets.jsonl": lambda: "\n".join(LINES),
    "pets.json": lambda: f"[{','.join(LINES)}]",
}


@pytest.mark.parametrize("name", SAVED)
def test_typed_formats_give_the_same_facts(load, name):
    data = load({name: SAVED[name]()})
    assert data.facts == {
        ("Rex", "born", "2019-03-14"),
        ("Rex", "weight", "12.5"),
        ("Rex", "chipped", "true"),
        ("Tib", "born", "2020-11-02"),
        ("Tib", "weight", "4"),
        ("Tib", "chipped", "false"),
    }
    assert data.members("pet") == ["Rex", "Tib"]


def test_a_merged_cell_belongs_to_each_of_its_rows(load):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in [[], [None, "name", "breed"], [None, "Rex", "collie"], [None, "Fly"]]:
        book.active.append(row)
    book.active.merge_cells("C3:C4")
    book.save(saved)
    assert load({"dogs.xlsx": saved.getvalue()}).facts == {
        ("Rex", "breed", "collie"),
        ("Fly", "breed", "collie"),
    }


def test_nested_json_is_flattened(load):
    data = load({"pets.jsonl": '{"name": "Rex", "home": {"town": "Leeds"}, "tricks": ["sit", "beg"]}'})
    assert data.facts == {("Rex", "home town", "Leeds"), ("Rex", "tricks", "sit"), ("Rex", "tricks", "beg")}


def test_neo4j_export(load):
    data = load(
        {
            "people.csv": "personId:ID(P),name,skills:string[],x:IGNORE,:LABEL\n1,Ann,a;b,0,Person;Singer\n"
            "2,Bo,,0,Person\n",
            "plays.csv": ":ID(W),title,year:int,:LABEL\n1,Gulls,1999,Play\n",
            "links.csv": ":START_ID(P),role,:END_ID(W),:TYPE\n1,Nina,1,ACTED_IN\n2,,1,WROTE\n",
        }
    )
    assert data.facts >= {("Bo", "wrote", "Gulls"), ("Ann", "acted in", ""), ("Ann", "skills", "b")}
    assert data.records() == [{"play": "Gulls", "role": "Nina"}]
    assert data.members("singer") == ["Ann"]
    assert "x" not in data.labels


def test_an_edge_type_that_ends_in_two_id_spaces_is_one_relation(load):
    data = load(
        {
            "people.csv": ":ID(P),name,:LABEL\n1,Ann,Person\n",
            "plays.csv": ":ID(W),title,:LABEL\n1,Gulls,Play\n",
            "songs.csv": ":ID(S),title,:LABEL\n1,Tides,Song\n",
            "a.csv": ":START_ID(P),:END_ID(W),:TYPE\n1,1,WROTE\n",
            "b.csv": ":START_ID(P),:END_ID(S),:TYPE\n1,1,WROTE\n",
        }
    )
    assert data.values("wrote") == {"Gulls", "Tides"}
    assert [each.id for each in data.graph.relations if each.label == "wrote"] == ["WROTE"]


def test_gremlin_export(load):
    data = load(
        {
            "nodes.csv": "~id,~label,code:string,desc:string,berths:int\n1,port,HUL,Hull Docks,9\n"
            "2,port,RTM,Europoort,40\n3,country,NL,Netherlands,\n",
            "edges.csv": "~id,~from,~to,~label,dist:int\n10,1,2,ferry,370\n11,3,2,contains,\n",
        }
    )
    assert data.facts >= {("Netherlands", "contains", "Europoort"), ("Hull Docks", "ferry", "")}
    assert data.records() == [{"to": "Europoort", "distance": "370"}]
    assert data.called("rtm") == ["Europoort"]


PREFIXES = """@prefix : <http://example.org/> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
"""


def test_rdf_labels_types_and_values(load):
    data = load(
        {
            "g.ttl": "\ufeff"
            + PREFIXES
            + """:Mill rdfs:subClassOf :Firm ; rdfs:label "textile mill" . :p7 rdfs:label "head office"@en .
            :a a :Mill, :Firm ; rdfs:label "Brindle Works"@en, "Usine Brindle"@fr ;
                skos:altLabel "BW" ; :p7 :New_Leeds ; :opened "0950"^^xsd:gYear ;
                :motto "Spin"@en, "Filer"@fr ; :homepage <http://brindle.example/> ; :makes (:Wool :Silk) ;
                :post [ :holder :b ; :since 1961 ] .
            :b :givenName "Ona" ; :familyName "Quill" ; :title "Dr" ."""
        }
    )
    assert {fact[1:] for fact in data.facts if fact[0] == "Brindle Works"} == {
        ("head office", "New Leeds"),
        ("opened", "0950"),
        ("motto", "Spin"),
        ("homepage", "http://brindle.example/"),
        ("makes", "Wool"),
        ("makes", "Silk"),
        ("post", ""),
    }
    assert data.values("opened") == {(Kind.DATE, 9500000)}
    assert data.records() == [{"holder": "Ona Quill", "since": "1961"}]
    assert data.called("bw") == data.called("usine brindle") == data.members("firm") == ["Brindle Works"]
    assert data.type_of("Brindle Works").label == "textile mill"
    assert data.called("textile mill") == []


def test_owl_restrictions_become_facts(load):
    ontology = """:Scone a owl:Class ; rdfs:subClassOf :Cake,
        [ a owl:Restriction ; owl:onProperty :hasFilling ; owl:someValuesFrom :ClottedCream ] .
        :Cake a owl:Class . :ClottedCream a owl:Class . :hasFilling a owl:ObjectProperty ."""
    data = load({"cakes.owl": PREFIXES + ontology})
    assert data.facts == {("Scone", "sub class of", "Cake"), ("Scone", "has filling", "ClottedCream")}
    assert data.called("clotted cream") == ["ClottedCream"]


def test_blank_nodes_of_two_files_stay_apart_and_iris_merge(load):
    data = load({f"{n}.ttl": PREFIXES + f":Ann :job _:x . _:x :pay {n}5 ." for n in (1, 2)})
    assert data.records() == [{"pay": "15"}, {"pay": "25"}]
    assert data.called("ann") == ["Ann"]


def test_a_broken_rdf_line_is_named_or_skipped(load):
    files = {"g.nt": "<a:x> <a:p> <a:y> .\n<a:x> <a:p> .\n<a:y> <a:p> <a:z> .\n"}
    with pytest.raises(BadInputError, match=r"g\.nt, line 2"):
        load(files)
    assert len(load(files, skip_broken=True).facts) == 2


RDF_XML = '<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:e="a:">{}</r:RDF>'
DEEP = limits.NESTING + 1
ENTITIES = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
REFUSED = {
    "context.jsonld": ('{"@context": "context.json", "@id": "a:x", "name": "x"}', "never fetched"),
    "external.rdf": ('<!DOCTYPE r [<!ENTITY x SYSTEM "other.txt">]>' + RDF_XML.format(""), "never fetched"),
    "entities.rdf": (f"<!DOCTYPE r [{ENTITIES}]>" + RDF_XML.format(""), "limit is 10,000"),
    "deep.rdf": (RDF_XML.format("<e:a><e:p>" * DEEP + "</e:p></e:a>" * DEEP), "nesting"),
    "deep.jsonld": ('{"a:p":' * DEEP + "1" + "}" * DEEP, "nest"),
    "deep.ttl": ("<a> <p> " + "<<( <a> <p> " * DEEP + "1" + " )>>" * DEEP + " .", "nesting"),
    "deep.jsonl": ('{"a":' * 100_000 + "1" + "}" * 100_000, "nested"),
    "wide.csv": (",".join(f"c{n}" for n in range(2001)) + "\n" + "1," * 2000 + "1", "2,001 columns"),
    "long.csv.gz": (gzip.compress(b"a" * 17_000_000, 1), "characters or more in a line"),
    "cut.csv.gz": (gzip.compress(b"a,b\n" * 9999)[:50], "Cannot read"),
    "bad.jsonl": ('{"name": "Rex"}\n{"name": \n', "line 2"),
    "text.xlsx": ("name,age", "Cannot read"),
    "text.sqlite": ("name,age" * 100, "not a database"),
    "text.parquet": ("name,age" * 100, "Cannot read"),
    "notes.docx": ("", "askmesh index"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refusals_name_the_file_and_the_cause(load, name):
    content, message = REFUSED[name]
    with pytest.raises(BadInputError, match=message) as refusal:
        load({name: content})
    assert name in str(refusal.value)


def test_five_syntaxes_give_one_graph(load, shared):
    from_json, first, *others = [load([file]) for file in sorted(shared.glob("data/formats/schema.*"))]
    assert len(others) == 3
    assert ("CafeOrCoffeeShop", "sub class of", "FoodEstablishment") in first.facts
    for other in others:
        assert (other.nodes, other.edges, other.graph.types) == (first.nodes, first.edges, first.graph.types)
    # The JSON-LD was published with a slash less in six comments.
    assert len(from_json.facts) == len(first.facts)
    assert [label for _, label, _ in from_json.facts - first.facts] == ["comment"] * 6


def test_a_published_ontology(load, shared):
    assert ("Margherita", "has topping", "MozzarellaTopping") in load(
        [shared / "data/formats/pizza.owl.gz"]
    ).facts


def test_a_ragged_export_is_refused_by_line(load, shared):
    files = [shared / "data/formats/ragged-suppliers.csv"]
    with pytest.raises(BadInputError, match="line 8: 13 fields where the header has 12"):
        load(files)
    assert not any(country.isdigit() for country in load(files, skip_broken=True).values("country"))
