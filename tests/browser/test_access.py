"""Keyboard, screen readers, small screens and dark mode."""

from threading import Event

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.steps import finished, paste, sign_up, upload
from tests.helpers import SAMPLES
from tests.numbers import numbers


def screens(page):
    yield "home"
    paste(page, numbers(51))
    yield "refusal"
    paste(page, [*numbers(11), "27ZZZCA1001ZIZN", "NA"])
    finished(page)
    yield "out of quota"
    page.goto("/accounts/signup/")
    yield "sign up"
    sign_up(page)
    for path in ("/watchlists/", "/buy/", "/accounts/delete/", "/accounts/password/change/", "/accounts/email/", "/no"):
        page.goto(path)
        yield path
    upload(page, SAMPLES / "gstr2b.xlsx")
    yield "preview"
    page.get_by_role("button", name="Start checking").click()
    finished(page)
    page.goto("/watchlists/")
    page.get_by_role("button", name="Try a sample watchlist").click()
    page.get_by_role("link", name="Full record of row 6").click()
    expect(page.locator(".grid").first).to_be_visible()
    yield "changes and a full record"
    page.get_by_role("link", name="watchlist", exact=True).click()
    yield "watchlist"
    page.get_by_role("link", name="OSPREY").click()
    assert page.pdf(format="A4").count(b"/Type /Page\n") == 1
    yield "supplier"
    page.goto("/dashboard/")
    yield "dashboard"


@pytest.mark.parametrize("width, scheme", [(1280, "light"), (390, "dark")])
def test_no_serious_axe_finding_and_no_sideways_scrolling(site, visit, width, scheme):
    page, found = visit(site.serve(), viewport={"width": width, "height": 800}, color_scheme=scheme), []
    for screen in screens(page):
        page.wait_for_load_state()
        violations = Axe().run(page, options={"resultTypes": ["violations"], "preload": False}).response["violations"]
        found += [
            (screen, one["id"], one["nodes"][0]["html"])
            for one in violations
            if one["impact"] in ("serious", "critical")
        ]
        found += [(screen, "too wide")] * (page.evaluate("document.documentElement.scrollWidth") > width)
    assert found == []


@pytest.mark.parametrize("width", [1280, 390])
def test_scroll_and_focus_stay_put_while_rows_swap_in(site, fake, visit, width):
    listed, release = numbers(24), Event()
    fake.latency = lambda gstin: gstin in listed[:6] and release.wait(15) and 0
    fake.records.update({gstin: {"status": "Suspended", "street": "A long way round, " * 8} for gstin in listed[:6]})
    page = visit(site.serve(), viewport={"width": width, "height": 600})
    sign_up(page)
    paste(page, listed)
    expect(page.locator("#row-24")).to_contain_text("Active")
    link = page.get_by_role("link", name="Full record of row 14")
    link.focus()
    top = link.bounding_box()["y"]
    release.set()
    finished(page)
    expect(link).to_be_focused()
    assert abs(link.bounding_box()["y"] - top) < 2
    page.keyboard.press("Enter")
    expect(page.get_by_role("link", name="Close row 14")).to_be_focused()
