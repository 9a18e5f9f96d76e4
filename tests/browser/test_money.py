"""Payments that go astray, as the buyer and staff see them."""

import pytest
from playwright.sync_api import expect

from tests.browser.steps import finished, paste, sign_up
from tests.fakes.razorpay import Razorpay
from tests.helpers import PASSWORD
from tests.numbers import numbers
from tests.processes import wait_until


@pytest.fixture
def gateway():
    fake = Razorpay()
    yield fake
    fake.kill()


@pytest.fixture
def shop(site, gateway):
    server = site.serve(**gateway.environment())
    site.run("shell", "-c", "Pack.objects.create(name='Starter', credits=100, price=29900)")
    return server


def go_to_pay(page):
    page.get_by_role("link", name="Buy credits").click()
    page.get_by_role("button", name="Pay ₹299").click()
    expect(page.get_by_role("link", name="Pay now")).to_be_visible()
    return page.url


def sign_in(page, email):
    page.fill("[name=login]", email)
    page.fill("[name=password]", PASSWORD)
    page.get_by_role("button", name="Sign In").click()


@pytest.mark.parametrize("someone_else", [False, True])
def test_a_payment_that_returns_to_another_browser_leads_back_to_the_run(shop, visit, someone_else):
    laptop = visit(shop)
    sign_up(laptop)
    paste(laptop, numbers(40))
    expect(laptop.locator("#next")).to_contain_text("15 lookups not done")
    phone = visit(shop, viewport={"width": 390, "height": 800})
    if someone_else:
        sign_up(phone, "other@example.com")
    phone.goto(go_to_pay(laptop))
    phone.get_by_role("link", name="Pay now").click()
    expect(phone.locator("main")).to_contain_text("100 credits added")
    if someone_else:
        phone.get_by_role("button", name="Sign in as the buyer").click()
    sign_in(phone, "new@example.com")
    phone.get_by_role("button", name="Resume, at most 15 credits").click()
    expect(phone.locator("#progress")).to_contain_text("40 credits used")
    finished(phone)

    laptop.goto("/dashboard/")
    expect(laptop.locator(".statement td[data-label=Balance]")).to_have_text(["85", "100", "0", "25"])
    laptop.locator("summary").first.click()
    expect(laptop.locator(".paid .gstin")).to_have_text(numbers(15, 25))


def test_a_deleted_account_s_link_is_cancelled_and_a_late_payment_is_cleared_by_staff(site, shop, gateway, visit):
    page = visit(shop)
    sign_up(page)
    page.goto("/dashboard/")
    go_to_pay(page)
    page.goto("/accounts/delete/")
    page.get_by_label("Your password").fill(PASSWORD)
    page.get_by_role("button", name="Delete my account").click()
    wait_until(lambda: gateway.links["plink_1"]["status"] == "cancelled")

    sign_up(page, "late@example.com")
    page.goto("/dashboard/")
    link = go_to_pay(page)
    gateway.down = True
    page.goto("/accounts/delete/")
    page.get_by_label("Your password").fill(PASSWORD)
    page.get_by_role("button", name="Delete my account").click()
    gateway.pay("plink_2")
    gateway.down = False
    page.goto(link)
    page.get_by_role("link", name="Pay now").click()
    expect(page.locator("main")).to_contain_text("has been deleted")

    sign_up(page, "staff@example.com")
    site.run("shell", "-c", "User.objects.update(is_staff=True, is_superuser=True)")
    page.goto("/admin/overview/")
    page.get_by_role("link", name="1 payment for a deleted account").click()
    expect(page.locator("#result_list")).to_contain_text("pay_2")
    page.check("[name=_selected_action]")
    page.select_option("[name=action]", "clear")
    page.get_by_role("button", name="Go").click()
    page.get_by_label("Reason").fill("Refunded in Razorpay")
    page.get_by_role("button", name="Clear flags").click()
    expect(page.locator(".messagelist")).to_contain_text("Cleared 1 flag")
    page.goto("/admin/overview/")
    expect(page.locator("#content-main")).not_to_contain_text("deleted account")
