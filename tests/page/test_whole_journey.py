"""All four services on the demo data, used as a person would."""

from playwright.sync_api import expect

from askmesh_gateway.review.feedback import stored_feedback


def test_ask_read_the_evidence_give_feedback_then_write_and_score(start, page, ask, press, review_as):
    served = start("--demo", ASKMESH_LOG_FOR_REVIEW="true")
    page.goto(served.url)

    ask("What is the capital of France?")
    expect(page.locator(".selected .answer-text")).to_have_text(["Paris"])
    expect(page.locator(".selected .confidence")).to_contain_text("%")
    expect(page.locator(".warrant .from-evidence")).to_contain_text("Paris")
    expect(page.locator(".selected .path .node")).to_have_text(["France", "Paris"])
    expect(page.locator(".selected .origin")).to_contain_text("countries.csv")
    expect(page.locator(".heat-map bdi")).to_have_text(["What", "is", "the", "capital", "of", "France"])
    expect(page.locator(".timings .total")).to_contain_text("ms")
    press("Right")
    expect(page.locator(".saved")).to_contain_text("Marked right")
    assert stored_feedback(served.store) == [("What is the capital of France?", ["Paris"], "right", [])]

    ask("Who invented the telephone?")
    expect(page.locator(".selected mark").first).to_contain_text("Bell")

    review_as("Ona", "Write")
    expect(page.locator(".claim-text")).to_contain_text("Paris")
    page.get_by_label("Yes").check()
    page.get_by_label("Free text").check()
    page.get_by_label("The warrant").fill(
        "A country's capital city is what people mean when they say its capital."
    )
    press("Save")
    expect(page.locator(".claim-text")).to_contain_text("Bell")

    # Ona's warrant, and the two that were generated.
    review_as("Bram", "Score")
    for done in range(3):
        expect(page.locator(".progress")).to_have_text(f"{done} done, {3 - done} left")
        page.keyboard.press("2")
        page.keyboard.press("Enter")
    expect(page.get_by_text("All done")).to_be_visible()
    page.get_by_role("link", name="Report").click()
    expect(page.locator("caption")).to_have_text(["free text", "generated"])
    expect(page.locator(".report .total").last.locator("td")).to_have_text(["2", "2", "2.00", "–"])

    page.get_by_role("link", name="Ask", exact=True).click()
    example = page.locator(".chip").first
    example.click()
    expect(page.get_by_label("Question", exact=True)).to_have_value(example.text_content())
