import pytest

from askmesh_linker.quantities import quantities


@pytest.mark.parametrize(
    ("text", "number", "date"),
    [
        ("$1,250.50", 1250.5, None),
        ("2 million", 2e6, None),
        ("a thousand", 1000, None),
        ("twenty-five", 25, None),
        ("two hundred and five", 205, None),
        ("one point five million", 1.5e6, None),
        ("-40", -40, None),
        ("third", 3, None),
        ("12kg", 12, None),
        ("1998", 1998, (19980000, 19981231)),
        ("March 1998", None, (19980300, 19980331)),
        ("4th of July, 1996", None, (19960704, 19960704)),
        ("July 4, 1996", None, (19960704, 19960704)),
        ("1996-07-04", None, (19960704, 19960704)),
        ("1970s", None, (19700000, 19791231)),
    ],
)
def test_a_quantity_is_one_mention_with_its_value(text, number, date):
    (mention,) = quantities(f"which are past {text}?")
    assert (mention.number.low if mention.HasField("number") else None) == number
    assert ((mention.date.low, mention.date.high) if mention.HasField("date") else None) == date


def test_a_range_of_years_is_two_years():
    assert [mention.number.low for mention in quantities("from 1990-1995")] == [1990, 1995]


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("between one hundred and two hundred", [100, 200]),
        ("the top three two-bedroom flats", [3, 2]),
        ("twenty, five", [20, 5]),
        ("who came first, with millions of votes per thousand seconds", []),
    ],
)
def test_words_make_a_number_only_where_they_belong_together(text, numbers):
    assert [mention.number.low for mention in quantities(text)] == numbers
