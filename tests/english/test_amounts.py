import pytest

from askmesh.english.amounts import find_amounts
from askmesh.english.units import MEASURES, convert, unit_of
from askmesh.errors import BadInputError


@pytest.mark.parametrize(
    ("words", "low", "high", "unit"),
    [
        ("twenty-five", 25, 25, ""),
        ("a dozen", 12, 12, ""),
        ("twice", 2, 2, ""),
        (">=25", 25, 25, ""),
        ("<-3.5", -3.5, -3.5, ""),
        ("$4.1m", 4_100_000, 4_100_000, ""),
        ("5k", 5000, 5000, ""),
        ("15%", 15, 15, "percent"),
        ("5kg", 5, 5, "kilogram"),
        ("120 minutes", 120, 120, "minute"),
        ("half an hour", 0.5, 0.5, "hour"),
        ("two and a half hours", 2.5, 2.5, "hour"),
        ("10-20", 10, 20, ""),
        ("between 2 and 3 million", 2e6, 3e6, ""),
        ("from 5 km to 7 km", 5, 7, "kilometer"),
    ],
)
def test_an_amount_has_its_value_and_unit(words, low, high, unit):
    found = find_amounts(f"which are {words}?")
    assert found[-1][2:] == (low, high, unit)
    assert len(found) == (1 if low == high else 3)


def test_m_is_metres_only_where_the_data_has_lengths():
    assert find_amounts("over 2.5m")[0][2:] == (2.5e6, 2.5e6, "")
    assert find_amounts("over 2.5m", has_metres=True)[0][2:] == (2.5, 2.5, "meter")


@pytest.mark.parametrize(
    ("heading", "unit"),
    [
        ("weight_kg", "kilogram"),
        ("duration minutes", "minute"),
        ("Height (m)", "meter"),
        ("areaSqKm", "kilometer**2"),
        ("speed km/h", "kilometer_per_hour"),
        ("temp_f", "degree_Fahrenheit"),
        ("price per kg", None),
        ("salary min", None),
        ("birth year", None),
    ],
)
def test_a_heading_names_its_unit(heading, unit):
    assert unit_of(heading) == unit


def test_units_of_one_measure_convert_there_and_back():
    others = {measure: unit for unit, measure in MEASURES.items()}
    for unit, measure in MEASURES.items():
        assert convert(convert(7, unit, others[measure]), others[measure], unit) == pytest.approx(7)
    assert convert(120, "minute", "hour") == 2
    with pytest.raises(BadInputError):
        convert(1, "minute", "mile")
