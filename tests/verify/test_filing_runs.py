"""Return filing in whole runs: what is charged, and what the page and the paper claim."""

import io
from datetime import date

import openpyxl
import pytest
from freezegun import freeze_time

from tests.filers import filed
from tests.helpers import SAMPLES, balance, check, column, download, finish, member, paste, run_at, upload
from tests.numbers import numbers
from verify.engine import means

PUNCTUAL, STOPPED, SUSPENDED, SILENT = SUPPLIERS = numbers(4)


@pytest.fixture(params=["sandbox", "gstinapi_com"])
def provider(request, fakes, settings, transactional_db):
    fake = fakes(request.param)
    settings.PROVIDERS = [fake.config()]
    fake.filings.update({PUNCTUAL: filed(), SUSPENDED: filed(), STOPPED: filed(last=date(2025, 4, 1))})
    fake.records[SUSPENDED] = {"status": "Suspended"}
    with freeze_time("2027-01-04", tick=True):
        yield fake


def check_file(user, content, **fields):
    run = run_at(upload(user, content, **fields))
    user.post(f"/runs/{run.key}/start/", fields)
    return finish(run)


def summary(user, run):
    paper = openpyxl.load_workbook(io.BytesIO(download(user, f"/runs/{run.key}/export.xlsx")))
    return {label: figures for label, *figures in paper["Summary"].iter_rows(values_only=True)}


def test_tax_not_to_claim_is_kept_apart_from_tax_that_is_not_filed(provider):
    user = member(credits=100)
    taxes = [1, 20, 300, 4000, 50000]
    lines = [f"{gstin},14/05/2025,{tax}" for gstin, tax in zip([*SUPPLIERS, "URP"], taxes, strict=True)]
    run = check_file(user, "\n".join(["GSTIN,Invoice date,Tax", *lines]), filings="on")
    assert column(user, run, "Verdict") == ["ok", "problem", "problem", "problem", ""]
    page = user.get(run.get_absolute_url()).text
    assert "registration): <strong>₹300<" in page and "has not filed: <strong>₹4,020<" in page
    assert "Return filing was not checked" not in page
    paper = summary(user, run)
    assert (paper["Do not claim (the registration)"][0], paper["Supplier has not filed"][0]) == (300, 4020)
    assert sum(paper[label][1] for label in ("Problem", "No problem found", "No GSTIN, so no verdict")) == sum(taxes)


def test_a_failed_history_leaves_no_row_green_and_no_headline_clean(provider):
    user = member(credits=100)
    provider.fault = lambda gstin: "500" if provider.calls[gstin] > 1 else None
    run = check(user, [PUNCTUAL, SUSPENDED], filings="on")
    headline = "1 problem, 1 not checked; 1 flagged row not fully checked"
    assert (column(user, run, "Verdict"), run.credits) == (["unchecked", "problem"], 2)
    assert headline in user.get(run.get_absolute_url()).text and headline in summary(user, run)


def test_a_run_without_filing_says_so(provider):
    user = member(credits=100)
    run = check(user, [STOPPED])
    assert "Return filing was not checked" in user.get(run.get_absolute_url()).text
    assert any("Return filing was not checked" in str(label) for label in summary(user, run))


def test_a_gstr1_buys_no_histories(provider):
    user = member(credits=100)
    run = check_file(user, (SAMPLES / "gstr1_b2b.csv").read_bytes(), filings="on")
    assert run.credits == provider.calls.total() == len(provider.calls) == 100 - balance(user) > 0


@pytest.mark.parametrize("credits, spent", [(1, "1000"), (4, "2200"), (5, "2210"), (8, "2222")])
def test_short_credits_go_a_supplier_at_a_time(provider, credits, spent):
    user = member(credits=credits)
    assert "".join(column(user, check(user, SUPPLIERS, filings="on"), "Credits")) == spent


def test_credits_set_aside_for_an_unknown_number_go_to_the_next(provider):
    user = member(credits=3)
    provider.unknown.add(PUNCTUAL)
    check(member("other@example.com", credits=1), [SUSPENDED])
    assert "".join(column(user, check(user, SUPPLIERS, filings="on"), "Credits")) == "0210"


@pytest.mark.parametrize("recovers", [True, False])
def test_a_run_that_is_short_of_credits_gets_through_an_outage(provider, settings, recovers):
    settings.PROVIDER_PATIENCE = 30 if recovers else 2
    provider.fault = lambda gstin: None if recovers and provider.calls.total() > 6 else "500"
    run = check(member(credits=10), numbers(30), filings="on")
    assert run.credits == (10 if recovers else 0)


def test_a_large_run_s_queue_is_not_read_again_for_each_call(provider, monkeypatch):
    readings = []
    last_affordable = means.last_affordable
    monkeypatch.setattr(means, "last_affordable", lambda *asked: readings.append(1) or last_affordable(*asked))
    run = paste(member(credits=1501), numbers(1000), filings="on")
    known = {}
    cut_offs = {means.cut_off(run, 0, known, now=1 + call / 100) for call in range(100)}
    assert (cut_offs, len(readings)) == ({1500}, 1)
