from datetime import date
from threading import Event

import openpyxl
from playwright.sync_api import expect

from tests.browser.steps import downloaded, finished, paste, sign_up, upload
from tests.fakes.razorpay import Razorpay
from tests.numbers import numbers
from tests.registers import register, workbook

ADD_PACK = "from billing.models import Pack; Pack.objects.create(name='Starter', credits=100, price=29900)"


def test_a_fast_row_shows_while_a_slow_one_is_pending(site, fake, visit, tmp_path):
    (slow, fast), release = numbers(2), Event()
    fake.latency = lambda gstin: release.wait(15) and 0 if gstin == slow else 0.5
    page = visit(site.serve())
    page.get_by_label("GST numbers").fill(f"{slow}\n{fast}")
    expect(page.locator("#estimate")).to_contain_text("at most 2 lookups")
    page.get_by_role("button", name="Check suppliers").click()
    expect(page.locator("#row-2")).to_contain_text("Active")
    expect(page.locator("#row-1")).to_contain_text("Checking")
    page.reload()
    release.set()
    expect(page.locator("#row-1")).to_contain_text("Active")
    expect(page.locator("#announce")).to_have_text("Finished. No problem found.")
    expect(page.locator("#allowance")).to_have_text("8 free lookups left today")
    page.get_by_role("link", name="Full record of row 1").click()
    expect(page.locator("#row-1")).to_contain_text("Maharashtra")
    paper = openpyxl.load_workbook(downloaded(page, "Download Excel", tmp_path / "paper.xlsx"))
    assert [cell.value for cell in paper["Rows"]["C"]] == ["GSTIN", slow, fast]


def test_it_works_without_javascript(site, fake, visit):
    fake.latency = lambda gstin: 1
    page = visit(site.serve(), java_script_enabled=False)
    paste(page, numbers(2))
    finished(page)
    page.get_by_role("link", name="Full record of row 2").click()
    expect(page.locator("main")).to_contain_text("Maharashtra")


def test_from_an_anonymous_paste_through_a_purchase_to_the_statement(site, visit):
    razorpay = Razorpay()
    page = visit(site.serve(**razorpay.environment()))
    site.run("shell", "-c", ADD_PACK)
    paste(page, numbers(50))
    expect(page.locator("#next")).to_contain_text("40 lookups not done")
    page.get_by_role("link", name="Sign up for 25 free credits").click()
    sign_up(page)
    page.get_by_role("button", name="Resume").click()
    expect(page.locator("#next")).to_contain_text("15 lookups not done")
    page.get_by_role("link", name="Buy credits").click()
    page.get_by_role("button", name="Pay ₹299").click()
    page.get_by_role("link", name="Pay now").click()
    page.get_by_role("button", name="Resume, at most 15 credits").click()
    expect(page.locator("#progress")).to_contain_text("10 free lookups and 40 credits used")
    page.goto("/dashboard/statement/")
    expect(page.locator("tbody .number")).to_have_text(["-15", "85", "+100", "100", "-25", "0", "+25", "25"])
    page.locator("summary").first.click()
    expect(page.locator(".paid .gstin")).to_have_text(numbers(15, 35))
    razorpay.kill()


def test_a_2000_row_register_and_its_paper(site, fake, visit, tmp_path):
    rows = register(2000, suppliers=400)
    cancelled = [row for row in rows[1:] if row[2] == numbers(1, 7)[0]]
    fake.records[cancelled[0][2]] = {"status": "Cancelled", "cancelled": date(2025, 1, 1)}
    (file := tmp_path / "Purchases.xlsx").write_bytes(workbook(rows))
    page = visit(site.serve())
    sign_up(page)
    site.run("grant", "new@example.com", 500)
    upload(page, file)
    expect(page.locator("h1")).to_contain_text("2,000 rows, at most 400 credits")
    page.get_by_role("button", name="Start checking").click()
    finished(page)
    expect(page.locator("h1")).to_contain_text(f"{len(cancelled)} problems, ₹")
    page.locator(".tile.problem").click()
    expect(page.locator(".results > tbody")).to_have_count(len(cancelled))
    paper = openpyxl.load_workbook(downloaded(page, "Download Excel", tmp_path / "paper.xlsx"))
    summary = {row[0]: row[1] for row in paper["Summary"].iter_rows(values_only=True)}
    assert summary["Tax at stake (₹)"] == sum(row[5] + row[6] for row in cancelled)
    assert [row[3] for row in paper["Register"].iter_rows(values_only=True)] == [row[3] for row in rows]
