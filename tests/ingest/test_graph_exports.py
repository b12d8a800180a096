import pytest

from askmesh.errors import BadInputError

APART = {
    "people-header.csv": "id:ID(P){label:Person},name\n",
    "people-part1.csv": "1,Ann\n",
    "people-part2.csv": "2,Bo\n",
    "people-part4.csv": "name,id:ID(P){label:Person}\nEd,5\n",
    "header_plays.csv": ":ID(W);title;:LABEL",
    "plays.csv": "1;Gulls;Play\n",
    "wrote_header.csv": '":START_ID(P)",":END_ID(W)",":TYPE"\r\n',
    "wrote.csv": "1,1,WROTE\n2,1,WROTE\n",
}


def test_header_files_apart_from_their_data(load, tmp_path):
    files = {f"graph/{name}": content for name, content in APART.items()}
    for data in load(files), load([tmp_path / "graph"]):
        assert data.facts >= {("Ann", "wrote", "Gulls"), ("Bo", "wrote", "Gulls")}
        assert (data.members("person"), data.members("play")) == (["Ann", "Bo", "Ed"], ["Gulls"])
    with pytest.raises(BadInputError, match=r"line 2: 3 fields where people-header\.csv has 2"):
        load({"graph/people-part3.csv": "3,Cy\n4,Di,x\n"})


@pytest.mark.parametrize(
    ("people", "edges"),
    [
        ("a,1,Ann\na,2,Bo\nb,1,Cy\n", ":START_ID,:TYPE,:END_ID\na1,KNOWS,b1\n"),
        ("1,11,Ann\n1,2,Bo\n11,1,Cy\n", ":START_ID,:START_ID,:TYPE,:END_ID,:END_ID\n1,11,KNOWS,11,1\n"),
    ],
)
def test_an_id_of_several_columns(load, people, edges):
    data = load({"people.csv": "team:ID,:ID,name\n" + people, "edges.csv": edges})
    assert data.members("person") == ["Ann", "Bo", "Cy"]
    assert {fact for fact in data.facts if fact[1] == "knows"} == {("Ann", "knows", "Cy")}
    assert data.labels == {"knows", "team"}


def test_a_label_in_the_id_heading_comes_before_the_others(load):
    data = load({"n.csv": ":ID{label:Person},name,age:int,:LABEL\n1,Ann,31,Singer\n2,Bo,42,\n"})
    assert (data.members("person"), data.members("singer")) == (["Ann", "Bo"], ["Ann"])


@pytest.mark.parametrize(
    "header",
    [
        "_id,_labels,name,skills,_start,_end,_type,roles",
        "_id:id,_labels:label,name,skills,_start:id,_end:id,_type:label,roles",
    ],
)
def test_apoc_lists(load, header):
    rows = [
        '"0",":Person","Ann","[""song, dance"",""mime""]",,,,',
        '"1",":Person","Bo","[citation needed]",,,,',
        '"2",":Play","Gulls","[]",,,,',
        ',,,,"0","2","ACTED_IN","[""Nina""]"',
        ',,,,"1","2","WROTE",""',
    ]
    data = load({"all.csv": "\n".join([header, *rows])})
    assert data.values("skills") == {"song, dance", "mime", "[citation needed]"}
    assert data.records() == [{"play": "Gulls", "roles": "Nina"}]
    assert ("Bo", "wrote", "Gulls") in data.facts


def test_neptunes_escapes(load):
    nodes = "~id,~label,name:String(single),tags:String[],a\\:b:Int\n1,port,Hull\\; East,x\\;y;z,4\n"
    assert load({"nodes.csv": nodes}).facts == {
        ("Hull; East", "tags", "x;y"),
        ("Hull; East", "tags", "z"),
        ("Hull; East", "a b", "4"),
    }


def test_parallel_edges_keep_their_counts_and_sums(load):
    data = load(
        {
            "people.csv": "~id,~label,name\n1,person,Ann\n2,person,Bo\n",
            "calls.csv": "~id,~from,~to,~label\n7,1,2,called\n8,1,2,called\n9,1,,called\n",
            "loans.csv": "~id,~from,~to,~label,sum:Int\n10,1,2,lent,5\n11,1,2,lent,5\n12,1,2,lent,\n",
        }
    )
    labels = [label for _, label, _ in data.edges]
    assert (labels.count("called"), labels.count("lent")) == (2, 3)
    assert [record["sum"] for record in data.records() if "sum" in record] == ["5", "5"]
    assert "Rows of calls.csv that lack an id or an end were left out: 1." in data.account.notes
