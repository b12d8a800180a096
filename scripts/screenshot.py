"""Takes docs/page.png from a running `askmesh serve --demo`. Usage: screenshot.py [URL]"""

import shutil
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

QUESTION = "Which neighbour of Peru has the largest area?"


def main(url: str = "http://127.0.0.1:7800") -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1120, "height": 640}, device_scale_factor=1.5)
        page.goto(url)
        page.fill("#question", QUESTION)
        page.click("#ask-form button")
        page.wait_for_selector(".selected")
        page.screenshot(path=Path(__file__).parent.parent / "docs" / "page.png", full_page=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
