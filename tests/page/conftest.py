"""Headless Chromium, and a real gateway for it to talk to."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from askmesh_gateway.review.store import ReviewStore

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
PATIENCE_MS = 60_000


@pytest.fixture(scope="module")
def browser():
    found = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if found is None:
        pytest.skip("needs Chromium on the PATH")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found, args=QUIET)


@pytest.fixture
def page(browser):
    """Fails the test on a script error, and on a request to any other machine."""
    context = browser.new_context(viewport={"width": 1100, "height": 700})
    context.set_default_timeout(PATIENCE_MS)
    page, problems = context.new_page(), []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("request", lambda call: call.url.startswith("http://127.0.0.1:") or problems.append(call.url))
    yield page
    context.close()
    assert problems == []


@pytest.fixture(scope="module")
def start(serve, tmp_path_factory):
    def start(*arguments, **env):
        store = ReviewStore(tmp_path_factory.mktemp("review") / "review.sqlite")
        env |= {"ASKMESH_REVIEW_FILE": str(store.file), "ASKMESH_DEADLINE_SECONDS": "60"}
        served = serve(*arguments, env=env)
        served.url, served.store = f"http://127.0.0.1:{served.http_port}/", store
        return served

    return start


@pytest.fixture(scope="module")
def running_gateway(start, running_replacements):
    return start("gateway", *running_replacements.options)


@pytest.fixture
def gateway(running_gateway, inner):
    """Its inner services say what the test tells them to, and its store starts empty."""
    running_gateway.store.file.unlink(missing_ok=True)
    return running_gateway


@pytest.fixture
def ask(page):
    def ask(question, source="Auto"):
        page.get_by_label("Where to look").select_option(label=source)
        page.get_by_label("Question", exact=True).fill(question)
        page.keyboard.press("Enter")
        page.wait_for_selector("#reply:not([aria-busy]) > *")

    return ask


@pytest.fixture
def press(page):
    return lambda name: page.get_by_role("button", name=name, exact=True).click()


@pytest.fixture
def review_as(page):
    def review_as(name, screen):
        page.evaluate("localStorage.clear(); location.hash = 'ask'")
        page.get_by_role("link", name=screen).click()
        page.get_by_label("Your name").fill(name)
        page.keyboard.press("Enter")
        expect(page.locator(".who")).to_contain_text(name)

    return review_as
