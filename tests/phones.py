"""What a person does on a student's page, in Playwright."""

from playwright.sync_api import expect

SETTLED = 400
"""Milliseconds after which a tap is no longer taken for a slip."""


def begin(page):
    """Past the rules."""
    page.wait_for_timeout(SETTLED)
    page.get_by_role("button", name="Begin").click()
    page.wait_for_timeout(SETTLED)


def tap_through(page, first, last):
    for number in range(first, last + 1):
        expect(page.locator("h1")).to_contain_text(f"{number} of {last}")
        page.wait_for_timeout(SETTLED)
        page.locator("form button").nth(number % 4).click()


def barriers(page):
    """What axe-core finds against WCAG 2.1 AA."""
    from axe_playwright_python.sync_playwright import Axe

    levels = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"]}
    found = Axe().run(page, options=levels).response["violations"]
    return [(each["id"], node["html"][:100], node["failureSummary"][-160:]) for each in found for node in each["nodes"]]
