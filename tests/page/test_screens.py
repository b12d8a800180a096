import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from grpc import StatusCode
from playwright.sync_api import expect

from askmesh.v1.common_pb2 import Reading, Refusal
from askmesh_gateway.review.arguments import NewArgument, add_argument
from askmesh_gateway.review.feedback import stored_feedback
from askmesh_gateway.review.qualifying import set_test

QUESTION = "Who founded Brindle Works?"
MARKUP = "<img src=x onerror=alert(1)><i>x</i>"
STEP = "is right, since nothing should be kept open once it is known to be"


@pytest.fixture(autouse=True)
def _opened(page, gateway):
    page.goto(gateway.url)


def add(gateway, *arguments):
    with gateway.store.writing() as database:
        for argument in arguments:
            add_argument(database, NewArgument(*argument), "imported")


def test_the_keyboard_alone_asks_and_corrects(page, gateway, inner):
    expect(page.locator("#examples")).to_contain_text("askmesh suggest")
    page.keyboard.type(QUESTION + "\n")
    expect(page.locator(".answer-text")).to_have_text(["Ona Quill"])
    # Past the source, Ask, the answer and Right.
    for _ in range(5):
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_label("The right answer")).to_be_focused()
    page.keyboard.type("Bram Quill\nIda Quill\n")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator(".saved")).to_contain_text("Correction saved")
    assert [one[2:] for one in stored_feedback(gateway.store)] == [
        ("wrong", []),
        ("corrected", ["Bram Quill", "Ida Quill"]),
    ]
    page.keyboard.press("/")
    expect(page.locator("#question")).to_be_focused()


def test_a_refusal_lists_runners_up_and_one_can_be_marked_right(page, gateway, inner, ask, press, eventually):
    refusal = Refusal(reason=Refusal.REASON_AMBIGUOUS, message="Two people are called Quill.")
    inner.graph_says(("1961", 0.45, False), ("1930", 0.4, False), refusal=refusal)
    ask("When was Quill born?", "Graph")
    expect(page.locator(".refusal")).to_contain_text("Two people are called Quill.")
    page.locator(".others summary", has_text="1930").click()
    press("This is the right answer")
    expect(page.locator(".saved")).to_be_visible()
    assert stored_feedback(gateway.store) == [("When was Quill born?", [], "corrected", ["1930"])]
    press("All 2 of this reading are right")
    eventually(lambda: stored_feedback(gateway.store)[-1].corrections == ["1961", "1930"])


def test_words_that_were_not_understood_are_named_with_the_nearest_readings(page, inner, ask):
    refusal = Refusal(reason=Refusal.REASON_NOT_UNDERSTOOD, message="Some words are unused.", words=[MARKUP])
    inner.graph_says(("1961", 0.2, False), refusal=refusal)
    inner.text_says()
    ask("When was Quill secretly born?")
    expect(page.locator(".not-understood bdi")).to_have_text(MARKUP)
    expect(page.locator(".nearest-readings li")).to_have_count(1)


def test_partial_and_failed_replies_say_what_happened(page, inner, ask, press):
    inner.ranker.reply = StatusCode.INTERNAL
    ask(QUESTION)
    expect(page.locator(".notice.partial")).to_contain_text("ranker")
    expect(page.locator(".answer-text")).to_have_text(["Bram Quill"])
    inner.web.reply = StatusCode.INTERNAL
    ask(QUESTION)
    expect(page.get_by_role("alert")).to_contain_text("No source replied")
    inner.linker.reply = inner.web.reply = StatusCode.FAILED_PRECONDITION
    press("Try again")
    expect(page.get_by_role("alert")).to_contain_text("askmesh import PATH")
    ask("why " * 300)
    expect(page.get_by_role("alert")).to_contain_text("the limit is 1,000")
    page.context.set_offline(True)
    ask(QUESTION)
    expect(page.get_by_role("alert")).to_contain_text("The server is not available")


def test_rows_show_their_figures_and_what_those_cover(page, inner, ask):
    inner.graph_says(("Ona", 0.99, True), ("Bram", 0.99, True), confidence=0.93)
    for answer, figure in zip(inner.ranker.reply.answers, ("12", MARKUP), strict=True):
        answer.beside.add(name="ships", value=figure)
        answer.coverage.rows, answer.coverage.sample = 1200, True
    ask(QUESTION)
    expect(page.locator(".figure-beside")).to_have_text(["ships: 12", f"ships: {MARKUP}"])
    expect(page.locator(".coverage")).to_have_text(["Computed from 1,200 rows. Those shown are a sample."])
    expect(page.locator(".whole")).to_contain_text("93%")


def test_offsets_are_code_points(page, inner, ask):
    before = "🦉 é\r\n" * 20_000 + "🦉 It was "
    passage = inner.web.reply.answers[0].evidence[0].passage
    passage.snippet.text = f"{before}Bram Quill 🦉."
    passage.answer.start, passage.answer.end = len(before), len(before) + len("Bram Quill")
    inner.graph_says(attention=[{"span": {"start": 2, "end": 5}, "weight": 1}])
    ask("🦉 Who?", "Both")
    assert page.locator("mark").text_content() == "Bram Quill"
    assert len(page.locator("blockquote").text_content()) < 400
    assert page.locator(".heat-map bdi").text_content() == "Who"


def test_facts_join_into_paths_whichever_way_they_point(page, inner, ask):
    facts = inner.ranker.reply.answers[0].evidence[0].facts
    del facts[:]
    for fact in ("job|employer|Brindle Works", "job|holder|Ona Quill", "job|since|1990", "job|since|1990"):
        subject, relation, target = fact.split("|")
        facts.add(subject={"id": subject}, relation={"name": relation}, object={"id": target, "name": target})
    ask(QUESTION)
    first, second = page.locator(".path").all()
    expect(first.locator(".node")).to_have_text(["Brindle Works", "", "Ona Quill"])
    expect(first.locator(".edge")).to_have_class(["edge backward", "edge forward"])
    expect(second.locator(".node")).to_have_text(["", "1990"])


def test_a_long_list_with_long_names_fits_a_phone(page, inner, ask, press):
    page.set_viewport_size({"width": 320, "height": 640})
    inner.graph_says(*((f"{'Llanfair' * 12}{number}", 0.999, True) for number in range(30)))
    ask(QUESTION)
    expect(page.locator(".answer-text")).to_have_count(8)
    press("Show all 30 answers")
    expect(page.locator(".answer-text")).to_have_count(30)
    assert page.evaluate("document.documentElement.scrollWidth") <= 320


def test_markup_stays_text_in_a_reply(page, inner, ask):
    inner.graph_says((MARKUP, 0.999, True), attention=[{"span": {"end": len(MARKUP)}, "weight": 1}])
    inner.ranker.reply.readings[0].CopyFrom(Reading(words=MARKUP, probability=1))
    inner.ranker.reply.answers[0].warrant = MARKUP
    inner.text_says((MARKUP, 0.9, True), unreachable=[{"source": "search", "reason": MARKUP}])
    inner.web.reply.answers[0].evidence[0].passage.snippet.title = MARKUP
    ask(MARKUP, "Both")
    for place in (".answer-text", ".warrant", ".node.found", "mark", ".passages .origin"):
        expect(page.locator(place).first).to_contain_text(MARKUP)
    for place in (".heat-map", ".readings", ".notice"):
        expect(page.locator(place)).to_contain_text(MARKUP)
    assert page.locator("main img, main i").count() == 0


def test_markup_stays_text_in_review(page, gateway, review_as):
    add(gateway, (f"{MARKUP}.", MARKUP, MARKUP, MARKUP))
    review_as(MARKUP, "Score")
    expect(page.locator(".claim-text, .premise-text, .warrant")).to_have_text([MARKUP] * 3)
    assert page.locator("main img, main i").count() == 0
    page.get_by_role("link", name="Report").click()
    expect(page.locator(".report")).to_contain_text(MARKUP)
    assert page.locator("main img, main i").count() == 0


def test_only_web_addresses_become_links(page, inner, ask, press):
    urls = [
        "javascript:alert(1)",
        " JaVa\tScript:alert(1)",
        "data:text/html,x",
        "//example.org/",
        "/notes/a.md",
    ]
    evidence = inner.web.reply.answers[0].evidence
    for url in [*urls, "https://example.org/a?b=1"]:
        evidence.add(passage={"snippet": {"text": "Bram Quill", "url": url}, "answer": {"end": 10}})
    ask(QUESTION, "Text")
    press("Show all 7 passages")
    assert [link.get_attribute("href") for link in page.locator("main a").all()] == [
        "https://example.org/a?b=1"
    ]


def test_deciding_sentences_and_nearest_passages_are_shown_as_text(page, inner, ask):
    inner.text_says(("no", 0.9, True))
    inner.web.reply.answers[0].beside.add(name="because", value=MARKUP)
    ask(QUESTION, "Text")
    expect(page.locator(".beside")).to_have_text(f"because{MARKUP}")
    inner.text_says(refusal=Refusal(message="No.", nearest=[{"snippet": {"text": MARKUP, "url": "a.md"}}]))
    ask(QUESTION, "Text")
    expect(page.locator(".refusal blockquote")).to_have_text(MARKUP)


ATTEMPTS = """async (url) => {
  const body = JSON.stringify({question: "Who?", answers: ["x"], verdict: "right"});
  const frame = Object.assign(document.createElement("iframe"), {src: url});
  await new Promise((resolve) => document.body.appendChild(frame).addEventListener("load", resolve));
  const calls = ["ask", "send_feedback"].flatMap((method) => [
    fetch(`${url}v1/${method}`, {method: "POST", body, headers: {"content-type": "application/json"}}),
    fetch(`${url}v1/${method}`, {method: "POST", body, mode: "no-cors"}),
  ]);
  const replies = await Promise.allSettled(calls);
  return replies.filter((reply) => reply.value?.ok).length;
}"""


def test_another_site_can_neither_call_the_port_nor_frame_the_page(page, gateway, inner, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{site.server_port}/")
        site.shutdown()
    assert page.evaluate(ATTEMPTS, gateway.url) == 0
    assert page.frames[1].url != gateway.url
    assert inner.linker.calls == [] and stored_feedback(gateway.store) == []


def test_the_token_is_asked_for_until_it_is_right(page, start, inner, ask, press):
    page.goto(start("gateway", *inner.options, ASKMESH_TOKEN="s3cret").url)
    press("Cancel")
    page.get_by_label("Question", exact=True).fill(QUESTION)
    press("Ask")
    page.get_by_label("Token", exact=True).fill("wrong")
    press("Continue")
    expect(page.get_by_text("That token was refused")).to_be_visible()
    assert inner.linker.calls == []
    page.get_by_label("Token", exact=True).fill("s3cret")
    press("Continue")
    expect(page.locator(".answer-text")).to_have_text(["Ona Quill"])
    page.reload()
    ask(QUESTION)
    expect(page.locator(".answer-text")).to_have_text(["Ona Quill"])


def test_qualify_then_write_with_each_kind_of_keyword(page, gateway, press, review_as):
    review_as("Ona", "Write")
    expect(page.get_by_text("Nothing to review yet")).to_be_visible()
    add(gateway, *(("Bridges", "Close the bridge", f"It is {state}") for state in ("old", "weak", "ugly")))
    with gateway.store.writing() as database:
        database.execute(
            "UPDATE arguments SET claim_keyword = 'the bridge', premise_keyword = 'is weak' WHERE id = 2"
        )
    set_test(gateway.store, [("Take a coat", "It is cold", "Coats keep you warm", "Coats have buttons")])
    page.reload()
    page.get_by_label("Coats keep you warm").check()
    press("Hand in the test")

    page.get_by_label("Yes").check()
    expect(page.get_by_label("Pre-selected keywords")).to_be_disabled()
    page.get_by_label("Keyword from the claim").fill("Closing the bridge")
    page.get_by_label("Keyword from the premise").fill("old")
    page.get_by_label("The unstated step").fill("suits what is")
    press("Save")
    expect(page.get_by_role("alert")).to_contain_text("needs 60 to 200")
    page.get_by_label("The unstated step").fill(STEP)
    press("Save")

    expect(page.locator(".premise-text")).to_have_text("It is weak")
    page.get_by_label("Yes").check()
    page.get_by_label("Pre-selected keywords").check()
    page.get_by_label("The unstated step").fill(STEP)
    expect(page.locator(".draft .warrant")).to_have_text(f"the bridge {STEP} is weak")
    press("Save")

    expect(page.locator(".premise-text")).to_have_text("It is ugly")
    press("Skip")
    press("Go through it again")
    page.get_by_label("The link is plain").check()
    press("Save")
    expect(page.get_by_text("All done")).to_be_visible()
    with gateway.store.reading() as database:
        assert [tuple(row) for row in database.execute("SELECT method, text FROM warrants")] == [
            ("own keywords", f"Closing the bridge {STEP} old"),
            ("pre-selected keywords", f"the bridge {STEP} is weak"),
        ]


def test_a_row_shows_its_cells_under_their_headings_and_words_their_parts(page, gateway, inner, ask, press):
    columns = [{"name": "firm", "kind": "KIND_THING"}, {"name": "average pay", "kind": "KIND_NUMBER"}]
    attention = [
        {"span": {"start": start, "end": end}, "weight": 0.25, "part": part}
        for start, end, part in (
            (0, 4, "average pay"),
            (5, 9, "average pay"),
            (10, 12, ""),
            (13, 17, "per firm"),
        )
    ]
    rows = [["Brindle Works", "54333.3333333333"], ["Marl Mills", ""]]
    inner.graph_says(*((", ".join(row), 0.9, True) for row in rows), columns=columns, attention=attention)
    for answer, row in zip(inner.ranker.reply.answers, rows, strict=True):
        answer.cells.extend(row)
    ask("mean wage by firm", "Graph")
    shown = ["firm Brindle Works", "average pay 54,333.33", "firm Marl Mills", "average pay —"]
    expect(page.locator(".cell")).to_have_text(shown)
    expect(page.locator(".uses > *")).to_have_text(["mean wage", "average pay", "firm", "per firm"])
    press("Right")
    expect(page.locator(".saved")).to_be_visible()
    assert stored_feedback(gateway.store)[0].answers[0] == "Brindle Works, 54333.3333333333"
