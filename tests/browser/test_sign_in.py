"""Changing an address, mail being down, and making a key."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.steps import sign_up
from tests.helpers import PASSWORD
from tests.mail import link_in


def test_changing_the_address(site, visit, smtp):
    server = site.serve(**smtp.environment())
    stranger = visit(server)
    page = visit(server)
    sign_up(page, "old@example.com")
    page.goto("/accounts/email/")
    page.get_by_label("New address").fill("new@example.com")
    page.get_by_role("button", name="Send the link").click()
    expect(page.locator("main")).to_contain_text("A link was sent to new@example.com")
    link = link_in(smtp.sent_to("new@example.com")[0])

    stranger.goto(link)
    expect(stranger.get_by_role("heading", name="Sign In")).to_be_visible()

    # Its holder may well open it in a browser that is not signed in, too.
    phone = visit(server, viewport={"width": 380, "height": 700})
    phone.goto(link)
    phone.fill("[name=login]", "old@example.com")
    phone.fill("[name=password]", PASSWORD)
    phone.get_by_role("button", name="Sign In").click()
    phone.get_by_role("button", name="Change my address").click()
    expect(phone.locator("main")).to_contain_text("Your address is now new@example.com")
    assert len(smtp.sent_to("old@example.com")) == 1


def test_a_reset_while_mail_is_down(site, visit, smtp):
    site.run("grant", "a@example.com", 5, "--create")
    page = visit(site.serve(**smtp.environment()))

    def ask():
        page.get_by_label("Email").fill("a@example.com")
        page.get_by_role("button", name="Reset My Password").click()

    smtp.stop()
    page.goto("/accounts/password/reset/")
    ask()
    expect(page.locator("h1")).to_have_text("The email could not be sent")
    smtp.start()
    page.go_back()
    ask()
    expect(page.locator("h1")).to_have_text("Check your email")
    assert "/reset/key/" in link_in(smtp.sent_to("a@example.com")[0])


@pytest.mark.parametrize("javascript", [True, False])
def test_make_key_sent_twice(site, visit, javascript):
    page = visit(site.serve(), java_script_enabled=javascript)
    sign_up(page)
    page.goto("/dashboard/")
    page.get_by_label("Name for a new key").fill("Tally")

    def send_twice(route):
        """As after a double click, the browser sees only the second reply."""
        route.fetch()
        route.continue_()

    page.route("**/dashboard/keys/", send_twice)
    page.get_by_role("button", name="Make key").click()
    expect(page.locator("#secret")).to_have_text(re.compile("gstx_"))
    headers = {"x-api-key": page.locator("#secret").inner_text()}
    assert page.request.post("/api/v1/gstin/batch", data={"requests": []}, headers=headers).status == 200
    page.get_by_role("link", name="Done").click()
    expect(page.get_by_role("button", name="Revoke")).to_have_count(1)
