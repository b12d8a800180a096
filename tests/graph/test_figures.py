"""Questions whose figures depend on how the import read rows, times and currencies."""

import pytest

from askmesh.v1.common_pb2 import Refusal

FILES = {
    "donations.csv": "name,amount\nAnn Lee,5\nAnn Lee,5\nAnn Lee,20\nBo Ray,15\nBo Ray,15\nCy Holt,30\n",
    "jobs.csv": "title,started_at,due_date\nPaint hull,2024-05-02 09:30,2024-05-02\n"
    "Mend sail,2024-05-02T23:30:00-05:00,2024-05-01\nTar deck,2024-05-03T02:00:00+01:00,2024-05-03\n",
    "tools.csv": "name,price\nAdze,$100\nMallet,90 EUR\nChisel,€20\n",
    "invoices.csv": "invoice_id,fee,currency\nV1,10,CHF\nV2,10,SEK\nV3,30,CHF\n",
}


@pytest.fixture(scope="module")
def data(imported):
    return imported(FILES)


@pytest.mark.parametrize(
    ("question", "answers"),
    [
        ("How many donations are there?", ["6"]),
        ("What is the total amount of donations?", ["90"]),
        ("Which job started last?", ["Mend sail"]),
        ("Which jobs started on 2024-05-02?", ["Mend sail", "Paint hull"]),
        ("Which jobs started before 2024-05-02 12:00?", ["Paint hull"]),
        ("Which jobs started after 9 am?", ["Mend sail", "Paint hull"]),
        ("Which jobs started after their due date?", ["Mend sail"]),
        ("What is the total fee of invoices in CHF?", ["40"]),
    ],
)
def test_the_answer(data, question, answers):
    assert data.selected(question) == answers


@pytest.mark.parametrize(
    ("question", "named"),
    [
        ("What is the total price of tools?", "$ 100, € 110"),
        ("Which tool has the highest price?", "$ and €"),
        ("Which tools have a price over 50?", "$ and €"),
        ("What is the average fee of invoices?", "CHF and SEK"),
    ],
)
def test_different_currencies_are_never_added_or_compared(data, question, named):
    reply = data.ask(question)
    assert reply.refusal.reason == Refusal.REASON_AMBIGUOUS and named in reply.refusal.message
    assert not any(answer.selected or answer.text == "210" for answer in reply.answers)
