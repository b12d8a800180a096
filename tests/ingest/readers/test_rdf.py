import random

import pytest

from askmesh.errors import BadInputError

CARD = '<#me> a <#Person> ; <#name> "{}" ; <#age> {} .\n'


def ids(data):
    return {node.id for node in data.nodes.values()}


@pytest.mark.parametrize(
    ("first", "second", "link"),
    [("ann.ttl", "bo é.ttl", "bo%20é.ttl"), ("ann/card.ttl", "bo/card.ttl", "../bo/card.ttl")],
)
def test_each_file_is_its_own_base(load, tmp_path, first, second, link):
    files = {first: CARD.format("Ann", 31) + f"<#me> <#knows> <{link}#me> .", second: CARD.format("Bo", 42)}
    data = load(files)
    assert data.facts == {("Ann", "age", "31"), ("Bo", "age", "42"), ("Ann", "knows", "Bo")}
    assert data.members("person") == ["Ann", "Bo"]
    assert len(data.graph.relations) == 2
    assert not any(tmp_path.name in each for each in ids(data))
    (tmp_path / "moved").mkdir()
    assert ids(load({f"moved/{name}": content for name, content in files.items()})) == ids(data)


XML = """<?xml version="1.0" encoding="{}"?>
<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:e="http://e.test/">
<r:Description r:about="http://e.test/a"><e:town>{}</e:town></r:Description></r:RDF>"""


@pytest.mark.parametrize(
    ("declared", "actual", "town"),
    [
        ("ISO-8859-1", "latin-1", "Málaga"),
        ("ISO-8859-1", "utf-8", "Málaga"),
        ("ISO-8859-2", "iso-8859-2", "Łódź"),
        ("UTF-16", "utf-16", "Łódź"),
    ],
)
def test_rdf_xml_in_its_declared_encoding(stage, declared, actual, town):
    [row] = stage("g.rdf", XML.format(declared, town).encode(actual)).rows["g"]
    assert row["object"] == town


def test_json_ld_keeps_what_its_context_does_not_define(load):
    document = '{"@context": {"name": "http://e.test/name"}, "@id": "pet 1", "name": "Rex", "fee": 19.99}'
    assert load({"pets.json": document}).facts == {("Rex", "fee", "19.99")}


def test_expanded_json_ld_needs_no_context(stage):
    [row] = stage("g.json", '[{"@id": "a:x", "a:p": [{"@id": "a:y"}]}]').rows["g"]
    assert row == {"subject": "a:x", "relation": "a:p", "object": "a:y"}


FAULTS = [
    '<a:x> <a:p> "unclosed .',
    "<a:x> <a:p> <a:y .",
    "<a:x> <a:p> .",
    "<a:x> <a:p> <a:y>",
    "not a triple",
]


@pytest.mark.parametrize("ending", ["nt", "nq", "ttl", "trig", "n3"])
def test_only_the_broken_lines_are_lost(stage, ending):
    chance = random.Random(3)
    sound = [number for number in range(700) if chance.random() < 0.9]
    lines = [f'<a:n{n}> <a:p> "v. {n}" .' if n in sound else chance.choice(FAULTS) for n in range(700)]
    staged = stage(f"g.{ending}", "\n".join(lines), skip_broken=True)
    assert [row["subject"] for row in staged.rows["g"]] == [f"a:n{number}" for number in sound]
    assert staged.sources[0].skipped_lines == 700 - len(sound)


TURTLE = '''@prefix : <a:> .
:ann :note """It ends.
:not :a :fact .
""" ; # It's a comment.
    :pet _:rex .
:bo :age 4 ;
    :town "Leeds ;
    :pet [ :age 2 ] .
PREFIX b: <b:>
b:cy :pet _:rex .
'''


def test_a_broken_turtle_statement_is_left_out_whole(stage):
    with pytest.raises(BadInputError, match=r"line 7.*--skip-broken"):
        stage("g.ttl", TURTLE)
    staged = stage("g.ttl", TURTLE, skip_broken=True)
    assert [(row["subject"], row["object"]) for row in staged.rows["g"]] == [
        ("a:ann", "It ends.\n:not :a :fact ."),
        ("a:ann", "_:0"),
        ("b:cy", "_:0"),
    ]
    assert staged.sources[0].skipped_lines == 1
    assert "on lines: 6-8." in staged.notes


def test_a_broken_statement_in_a_named_graph(stage):
    trig = "<a:g> {\n <a:x> <a:p> .\n <a:y> <a:p> 1\n}\nGRAPH <a:h> { <a:z> <a:p> 2 . }\n"
    staged = stage("g.trig", trig, skip_broken=True)
    assert [row["subject"] for row in staged.rows["g"]] == ["a:y", "a:z"]
    assert staged.sources[0].skipped_lines == 1


@pytest.mark.parametrize("line", ["@prefix a: <b: .", 'a:x a:p """open .'])
def test_what_the_later_lines_depend_on_is_not_skipped(stage, line):
    with pytest.raises(BadInputError, match=r"line 2.*later lines"):
        stage("g.ttl", f"@prefix a: <a:> .\n{line}\na:y a:p 1 .\n", skip_broken=True)
