import pytest
from playwright.sync_api import expect

from tests.browser.steps import sign_up
from tests.numbers import numbers

LIST = "\n".join(numbers(300))


@pytest.mark.parametrize("scripts", [True, False])
def test_every_way_to_an_account_keeps_the_list(site, visit, scripts):
    page = visit(site.serve(), java_script_enabled=scripts)
    box = page.get_by_label("GST numbers")
    box.fill(LIST)
    page.get_by_role("button", name="Check suppliers").click()
    ways = page.get_by_role("link", name="Sign ")
    expect(ways).to_have_text(["Sign in", "Sign up", "Sign up", "Sign up"])
    for place, path in enumerate(["login", "signup", "signup", "signup"]):
        page.get_by_role("button", name="Check suppliers").click()
        edited = f"{LIST}\nedit {place}"
        box.fill(edited)
        ways.nth(place).click()
        expect(page).to_have_url(f"/accounts/{path}/")
        page.goto("/")
        expect(box).to_have_value(edited)
    sign_up(page)
    expect(box).to_have_value(edited)
