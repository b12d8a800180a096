import random
from datetime import date, timedelta

import pytest

from askmesh.english.amounts import find_amounts, lowered
from askmesh.english.periods import DateHabits, find_dates

WEDNESDAY = date(2024, 5, 15)


def read(question, today=WEDNESDAY, **habits):
    """Each date's bounds, or its parts, by its words."""
    text = lowered(question)
    found = find_dates(question, text, find_amounts(text), today, DateHabits(**habits))
    return {question[when.start : when.end]: when.bounds() or when.units for when in found}


def number(day):
    return int(f"{day:%Y%m%d}")


def some_days(count):
    chance = random.Random(7)
    return [date(1950, 1, 1) + timedelta(chance.randrange(40_000)) for _ in range(count)]


@pytest.mark.parametrize(
    ("words", "meaning"),
    [
        ("January", {"month": (1, 1)}),
        ("weekends", {"weekday": (6, 7)}),
        ("Q2", {"quarter": (2, 2)}),
        ("jan 15", {"month": (1, 1), "day": (15, 15)}),
        ("March to May", {"month": (3, 5)}),
        ("Monday through Thursday", {"weekday": (1, 4)}),
        ("November to February", {"month": (11, 2)}),
        ("first half of the year", {"month": (1, 6)}),
        ("9am hour", {"hour": (9, 9)}),
        ("last quarter of 2023", (20231000, 20231231)),
        ("H1 2024", (20240100, 20240631)),
        ("July 8 through July 11, 2005", (20050708, 20050711)),
        ("July 8-11, 2005", (20050708, 20050711)),
        ("November to February 2024", (20231100, 20240231)),
        ("last week", (20240506, 20240512)),
        ("last quarter", (20240100, 20240331)),
        ("last two quarters", (20231000, 20240331)),
        ("past month", (20240416, 20240515)),
        ("year to date", (20240101, 20240515)),
        ("last Wednesday", (20240508, 20240508)),
        ("last June", (20230600, 20230631)),
        ("March last year", (20230300, 20230331)),
        ("yesterday at noon", (20240514.5, 20240514.5)),
        ("9 to 6pm", (0.375, 0.75)),
    ],
)
def test_a_phrase_is_one_date(words, meaning):
    assert read(f"sales in {words}?")[words] == meaning


def test_a_date_takes_what_it_lacks_from_its_neighbour():
    assert read("between 1 and 15 March 2024")["1 and 15 March 2024"] == (20240301, 20240315)
    assert read("March and April 2023") == {"March": (20230300, 20230331), "April 2023": (20230400, 20230431)}


def test_since_counts_from_the_latest_such_date():
    assert read("since March") == {"March": (20240300, 20240331)}
    assert read("since May 20") == {"May 20": (20230520, 20230520)}
    assert read("since Q4") == {"Q4": (20231000, 20231231)}
    assert read("since Monday") == {"Monday": (20240513, 20240513)}
    assert read("since March", year=2013) == {"March": {"month": (3, 3)}}


def test_the_data_settles_what_the_question_leaves_open():
    assert read("on 3/4/2024")["3/4/2024"][0] == 20240304
    assert read("on 3/4/2024", is_day_first=True)["3/4/2024"][0] == 20240403
    assert read("from Jan 20 to Feb 5", year=2013)["Jan 20 to Feb 5"] == (20130120, 20130205)
    assert "Jan 20 to Feb 5" not in read("from Jan 20 to Feb 5")


@pytest.mark.parametrize(
    "question",
    ["May I see who may be late?", "trips by weekday", "goals in the first half", "on 30 February 2024"],
)
def test_other_words_are_no_date(question):
    assert read(question) == {}


def test_every_way_of_writing_a_day_gives_that_day():
    for day in some_days(150):
        ways = ("%Y-%m-%d", "%d %B %Y", "%b %d, %Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%b-%Y")
        for words in map(day.strftime, ways):
            assert read(f"since {words}.") == {words: (number(day), number(day))}
        later = day + timedelta(day.day * day.month)
        words = f"{day:%B %d, %Y} and {later:%Y-%m-%d}"
        assert read(f"between {words}")[words] == (number(day), number(later))


def test_relative_dates_agree_with_the_calendar():
    for today in some_days(150):
        days = [today + timedelta(step) for step in range(-200, 200)]
        for unit, period in {
            "week": lambda day: day.isocalendar()[:2],
            "month": lambda day: (day.year, day.month),
            "quarter": lambda day: (day.year, (day.month - 1) // 3),
        }.items():
            periods = list(dict.fromkeys(map(period, days)))
            for step, words in enumerate((f"last {unit}", f"this {unit}", f"next {unit}"), -1):
                low, high = read(words, today)[words]
                wanted = periods[periods.index(period(today)) + step]
                inside = [day for day in days if low <= 10_000 * day.year + 100 * day.month + day.day <= high]
                assert inside == [day for day in days if period(day) == wanted]
        words = f"last {today.day} days"
        assert read(words, today)[words] == (number(today - timedelta(today.day - 1)), number(today))
