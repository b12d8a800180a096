import pytest

from askmesh.backends.elements import Kind
from askmesh_teach.corpora.generated import lexicon
from askmesh_teach.corpora.generated.morphology import read_label, tidy
from askmesh_teach.corpora.generated.phrasebook import MOST_CUES, Phrasebook
from askmesh_teach.corpora.generated.verbs import verb


@pytest.mark.parametrize(
    ("label", "kind", "field", "phrase"),
    [
        ("founder", Kind.ENTITY, "inverse_verbs", "founded"),
        ("written_by", Kind.ENTITY, "nouns", "writer"),
        ("written_by", Kind.ENTITY, "inverse_verbs", "wrote"),
        ("reportsTo", Kind.ENTITY, "verbs", "reports to"),
        ("has_genre", Kind.ENTITY, "nouns", "genre"),
        ("in_country", Kind.ENTITY, "verbs", "is in"),
        ("capital of", Kind.ENTITY, "inverse_nouns", "capital"),
        ("engines designed", Kind.ENTITY, "verbs", "designed"),
        ("mgr_id", Kind.ENTITY, "nouns", "manager"),
        ("hire date", Kind.DATE, "verbs", "was hired in"),
        ("num_rooms", Kind.NUMBER, "counted", "rooms"),
        ("weight_kg", Kind.NUMBER, "nouns", "weight"),
        ("is_active", Kind.BOOLEAN, "verbs", "is active"),
    ],
)
def test_a_label_is_worded_by_its_own_grammar(label, kind, field, phrase):
    assert phrase in getattr(read_label(tidy(label, kind)[0], kind), field)


def test_every_verb_in_the_lexicon_is_said_as_it_was_written():
    phrases = {
        p for concept in lexicon.concepts() for p in concept.wording.verbs + concept.wording.inverse_verbs
    }
    assert [phrase for phrase in phrases if verb(phrase).finite(False).strip() != phrase] == []


def test_everyday_words_reach_schema_words(from_triples):
    graph = from_triples(
        ("Ona Quill", "reports_to", "Bram Holt"),
        ("Ona Quill", "birth_date", "1961-04-02"),
        ("Salt Road", "author", "Ona Quill"),
        ("Salt Road", "weight", "1.5"),
    )
    book = Phrasebook(graph)
    relation = {each.label: number for number, each in enumerate(graph.relations)}
    assert "boss" in book.relation_cues(relation["reports to"])
    assert "penned" in book.relation_cues(relation["author"])
    assert "author" not in book.relation_cues(relation["author"])
    assert all(len(book.relation_cues(number)) <= MOST_CUES for number in relation.values())
    high, low = book.pole_cues(relation["weight"])
    assert "heaviest" in high and "lighter" in low
    high, low = book.pole_cues(relation["birth date"])
    assert "youngest" in high and "oldest" in low


def test_an_unlabelled_type_gets_a_noun_from_its_relations(from_triples):
    graph = from_triples(("Salt Road", "author", "Ona Quill"), ("Salt Road", "publisher", "Marl Press"))
    [book_node] = graph.find(["Salt Road"]).values()
    assert Phrasebook(graph).type_noun(graph.type_of(book_node)) == "book"
