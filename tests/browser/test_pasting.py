import pytest
from playwright.sync_api import expect

from tests.browser.steps import finished, paste, sign_up
from tests.numbers import numbers

COUNT_KEPT = (
    "from django.contrib.sessions.models import Session;"
    "print('kept', sum('text' in record.get_decoded() for record in Session.objects.all()))"
)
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
    page.goto("/buy/")
    page.goto("/")
    expect(box).to_have_value(edited)
    assert "kept 1" in site.run("shell", "-c", COUNT_KEPT).stdout
    page.goto("/accounts/delete/")
    page.get_by_label("Your password").fill("a long made-up phrase")
    page.get_by_role("button", name="Delete my account").click()
    expect(page.locator("body")).to_contain_text("Your account and its lists were deleted")
    assert "kept 0" in site.run("shell", "-c", COUNT_KEPT).stdout


def test_badly_mistyped_numbers_and_short_lines_are_rows(site, visit):
    first, second = numbers(2)
    page = visit(site.serve())
    rows = page.locator("[id^=row-]")
    paste(page, [f"{first}, 27ZZXCA241A1O, 27AB"])
    finished(page)
    expect(rows).to_have_count(2)
    expect(page.locator("#row-2")).to_contain_text("this has 13")
    expect(page.locator("main")).to_contain_text("not taken for a GSTIN (1)")
    expect(page.locator("main")).to_contain_text("1 problem")
    paste(page, ["Sr\tGSTIN", f"1\t{first}", "27ZZXCA3F61AYZF", second])
    finished(page)
    expect(rows).to_have_count(3)
    expect(page.locator("#row-2")).to_contain_text("not in the order of a GSTIN")
    expect(page.locator("#row-3")).to_contain_text("Active")
