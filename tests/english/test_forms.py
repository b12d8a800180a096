import pytest

from askmesh.english.adjectives import graded
from askmesh.english.nouns import indefinite, plural, singular
from askmesh.english.numbers import SMALL_NUMBERS, number_word, ordinal_word, spelt_numbers
from askmesh.english.stems import root, stem
from askmesh.english.verbs import agent_noun, verb_forms

NOUNS = """
    city/cities person/people box/boxes child/children movie/movies status/statuses campus/campuses
    slice/slices stadium/stadiums quota/quotas address/addresses aircraft/aircraft base/bases
    analysis/analyses chairman/chairmen shelf/shelves series/series drive/drives warehouse/warehouses
    reserve/reserves man/men"""


@pytest.mark.parametrize(
    ("one", "many"), [*(pair.split("/") for pair in NOUNS.split()), ("place of birth", "places of birth")]
)
def test_a_noun_goes_to_either_number_from_either(one, many):
    assert (singular(one), singular(many), plural(one), plural(many)) == (one, one, many, many)


def test_the_article_follows_the_sound():
    assert [indefinite(noun) for noun in ("hour", "unit", "order")] == ["an hour", "a unit", "an order"]


def test_adjectives_and_verbs():
    assert graded("heavy") == ("heavier", "heaviest")
    assert graded("good") == ("better", "best")
    assert graded("expensive") == ("more expensive", "most expensive")
    bases = [verb_forms(word).base for word in ("founded", "wrote", "calibrated", "edited")]
    assert bases == ["found", "write", "calibrate", "edit"]
    assert list(map(agent_noun, bases)) == ["founder", "writer", "calibrator", "editor"]


def test_forms_share_a_stem_and_agents_share_a_root():
    assert stem("countries") == stem("country") != stem("county")
    assert root("Wrote") == root("writes") == root("writer") != root("wrist")
    assert root("directed") == root("director")


def test_what_is_written_in_words_is_read_back():
    assert [next(spelt_numbers(word)).value for word in SMALL_NUMBERS] == list(range(13))
    assert [next(spelt_numbers(ordinal_word(place))).value for place in range(1, 11)] == list(range(1, 11))
    assert (number_word(5), number_word(1200), ordinal_word(22)) == ("five", "1,200", "22nd")
