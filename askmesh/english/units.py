"""Units of measure as people write them, and as pint names them. Only `convert` loads pint."""

import re
from functools import lru_cache

from askmesh.english.words import identifier_words
from askmesh.query.units import conversion

# By what they measure: pint's name, then the spellings. "*" stands for an optional "s".
_UNITS = {
    "length": """
        millimeter: millimeter*, millimetre*, mm
        centimeter: centimeter*, centimetre*, cm
        meter: meter*, metre*, m
        kilometer: kilometer*, kilometre*, km*
        inch: inch, inches
        foot: foot, feet, ft
        yard: yard*, yd*
        mile: mile*, mi
        nautical_mile: nautical mile*, nmi""",
    "mass": """
        milligram: milligram*, mg
        gram: gram*, gramme*, g
        kilogram: kilogram*, kilo*, kg*
        metric_ton: tonne*, metric ton*
        ounce: ounce*, oz
        pound: pound*, lb*""",
    "time": """
        millisecond: millisecond*, millis, ms
        second: second*, sec*, s
        minute: minute*, min*
        hour: hour*, hr*, h
        day: day*
        week: week*, wk*
        month: month*
        year: year*, yr*""",
    "volume": """
        milliliter: milliliter*, millilitre*, ml
        liter: liter*, litre*, l
        gallon: gallon*, gal""",
    "area": """
        meter**2: square meter*, square metre*, sq m, sqm, m2, m²
        kilometer**2: square kilometer*, square kilometre*, square km, sq km, sqkm, km2, km²
        foot**2: square foot, square feet, sq ft, sqft, ft2
        mile**2: square mile*, sq mi, sqmi, mi2
        hectare: hectare*, ha
        acre: acre*""",
    "speed": """
        kilometer_per_hour: kilometer* per hour, kilometre* per hour, km per hour, km/h, km h, kmh, kph
        mile_per_hour: mile* per hour, mph
        meter_per_second: meter* per second, metre* per second, m/s
        knot: knot*""",
    "temperature": """
        degree_Celsius: degree* celsius, degree* c, celsius, centigrade, °c, c
        degree_Fahrenheit: degree* fahrenheit, degree* f, fahrenheit, °f, f
        kelvin: kelvin""",
    "data": """
        byte: byte*
        kilobyte: kilobyte*, kb
        megabyte: megabyte*, mb
        gigabyte: gigabyte*, gb
        terabyte: terabyte*, tb""",
    "power": """
        watt: watt*
        kilowatt: kilowatt*, kw
        megawatt: megawatt*, mw
        horsepower: horsepower, hp""",
    "energy": """
        kilowatt_hour: kilowatt hour*, kwh
        megawatt_hour: megawatt hour*, mwh
        kilojoule: kilojoule*, kj
        kilocalorie: kilocalorie*, kcal""",
    "share": "percent: percent, per cent, pct, %",
}
_LINES = [
    (measure, *line.strip().split(": "))
    for measure, text in _UNITS.items()
    for line in text.strip().split("\n")
]
MEASURES = {unit: measure for measure, unit, _ in _LINES}  # Units of one measure convert into each other.
SPELLINGS = {
    spelling.replace("*", ending): unit
    for _, unit, spellings in _LINES
    for spelling in spellings.split(", ")
    for ending in ("", "s")
}
# Matches any spelling, in lower case.
UNIT_PATTERN = "(?:{})(?!\\w)".format("|".join(map(re.escape, sorted(SPELLINGS, key=len, reverse=True))))
_IN_HEADING = re.compile(rf"(?<!\w){UNIT_PATTERN}")
# In a heading these are parts of a date, or other words: "birth year", "second name", "yard id".
_NO_UNITS = (
    "second",
    "minute",
    "hour",
    "day",
    "week",
    "month",
    "year",
    "yr",
    "wk",
    "hr",
    "yard",
    "foot",
    "meter",
)
# A heading such as "revenue m" or "salary min" has no unit, so these need a word for what they measure.
_DOUBTFUL = ("min", "sec", "ms", "mi", "ha", "gal")
_MEASURE_WORDS = {
    "length": "length|height|width|depth|dist|elev|alti|radius|diameter|span|range",
    "mass": "weight|mass|fat|protein|sugar|carb|fib",
    "time": "time|duration|length|delay|wait|laten|elapsed|pace",
    "volume": "volume|capacity|size|fuel",
    "area": "area|size|land",
    "temperature": "temp",
}


@lru_cache(maxsize=10_000)
def unit_of(label: str) -> str | None:
    """The unit that a heading names, as in "weight_kg" or "duration minutes". "Price per kg" names none."""
    words = identifier_words(
        label.replace("%", " percent").replace("kWh", "kwh").replace("m/s", "meters per second")
    )
    found = None
    for match in _IN_HEADING.finditer(words):
        spelling, unit = match[0], SPELLINGS[match[0]]
        is_doubtful = len(spelling) == 1 or spelling in _DOUBTFUL
        if spelling in _NO_UNITS or words[: match.start()].endswith("per "):
            continue
        if not is_doubtful or re.search(_MEASURE_WORDS[MEASURES[unit]], words[: match.start()]):
            found = unit
    return found


def convert(number: float, unit: str, into: str) -> float:
    """Raises BadInputError if the units do not measure the same thing."""
    if unit == into:
        return number
    factor, offset = conversion(unit, into)
    # Without rounding, 120 minutes would be a little more than 2 hours.
    return float(f"{number * factor + offset:.13g}")
