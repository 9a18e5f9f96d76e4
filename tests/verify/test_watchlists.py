import io
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime, timedelta

import openpyxl
import pytest
from django.core import mail
from django.db import connection
from django.test import Client
from freezegun import freeze_time

from tests.filers import filed, filed_quarterly
from tests.helpers import balance, check, column, download, finish, member, paste, run_at, table
from tests.numbers import numbers
from tests.watching import MONTHLY, night, watch
from verify.changes import changes
from verify.dates import INDIA
from verify.findings import Finding, Seen
from verify.models import Extension, Run, Watchlist
from verify.watch import schedule

PUNCTUAL, BACK_DATED, SUSPENDED, QUARTERLY, DEFAULTER = SUPPLIERS = numbers(5)


@pytest.fixture
def sandbox(fakes, settings, transactional_db):
    fake = fakes("sandbox")
    settings.PROVIDERS, settings.SESSION_COOKIE_AGE = [fake.config()], 10**8
    fake.filings.update(dict.fromkeys(SUPPLIERS, filed()))
    fake.filings.update({QUARTERLY: filed_quarterly(), DEFAULTER: filed(last=date(2026, 3, 1))})
    fake.quarterly.add(QUARTERLY)
    return fake


def changes_in(user, run):
    return {row["GSTIN"]: row["Change"] for row in table(user, run) if row["Change"]}


def test_a_list_through_three_months(sandbox):
    with freeze_time("2026-03-26 06:00", tick=True) as clock:
        user = member(credits=100)
        first = check(user, SUPPLIERS, filings="on")
        watch(user, first, with_filings="on")
        assert night(clock, "2026-04-24") == first and balance(user) == 90

        april = night(clock, "2026-04-25")
        assert (changes_in(user, april), april.credits, mail.outbox) == ({}, 10, [])

        sandbox.records[BACK_DATED] = {"status": "Cancelled suo-moto", "cancelled": date(2026, 2, 1)}
        sandbox.records[SUSPENDED] = {"status": "Suspended"}
        may = night(clock, "2026-05-25")
        assert changes_in(user, may) == {
            BACK_DATED: "Cancelled with back effect from 1 Feb 2026; it showed Active on 25 Apr 2026.",
            SUSPENDED: "Suspended.",
            DEFAULTER: "Newly overdue: GSTR-1 for Apr 2026, GSTR-3B for Apr 2026.",
        }
        assert column(user, may, "Verdict") == ["ok", "problem", "problem", "ok", "review"]

        sandbox.records[SUSPENDED] = {}
        june = night(clock, "2026-06-25")
        assert changes_in(user, june) == {
            SUSPENDED: "Restored to Active; it was “Suspended”.",
            DEFAULTER: "Newly overdue: GSTR-1 for May 2026, GSTR-3B for May 2026.",
        }
        assert [one.subject for one in mail.outbox] == ["Client: 3 suppliers changed", "Client: 2 suppliers changed"]
        assert mail.outbox[0].body.index("back effect") < mail.outbox[0].body.index("Suspended")
        assert (may.credits, june.credits, balance(user), Run.objects.count()) == (10, 10, 60, 4)

        assert column(user, first, "Status") == ["Active"] * 5
        assert "3 suppliers changed" in user.get(may.get_absolute_url()).text
        paper = openpyxl.load_workbook(io.BytesIO(download(user, f"/runs/{may.key}/export.xlsx")))
        assert [cell.value for cell in paper["Changes"]["B"]] == ["GSTIN", BACK_DATED, SUSPENDED, DEFAULTER]
        evidence = user.get(f"/suppliers/{BACK_DATED}/").text
        assert all(said in evidence for said in ("26 Mar 2026", "25 Apr 2026", "back effect"))


def test_missed_rechecks_are_made_up_once_however_many_workers(sandbox):
    def worker(_):
        schedule.start_due()
        connection.close()

    with freeze_time("2026-01-01", tick=True) as clock:
        user = member(credits=100)
        watch(user, check(user, SUPPLIERS), schedule="weekly")
        clock.move_to("2026-03-04")
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(worker, range(4)))
        finish()
    assert (Run.objects.count(), balance(user)) == (2, 90)
    assert Watchlist.objects.get().next_at == datetime(2026, 3, 9, 2, tzinfo=INDIA)


def test_the_cap_holds_and_the_email_can_be_turned_off(sandbox):
    with freeze_time("2026-01-01", tick=True) as clock:
        user = member(credits=100)
        watch(user, check(user, SUPPLIERS), credit_cap=3)
        assert column(user, night(clock, "2026-01-25")) == ["charged"] * 3 + ["deferred"] * 2
        [email] = mail.outbox
        assert email.subject == "Client: 2 not checked"
        assert "credit cap" in email.body and "ran out" not in email.body and DEFAULTER in email.body
        link, reader = re.search(r"/unsubscribe/\S+", email.body)[0], Client(enforce_csrf_checks=True)
        assert reader.get(link).status_code == 200 and Watchlist.objects.get().emails
        assert reader.post(link.replace(":", ":x")).status_code == 404
        reader.post(link)
        night(clock, "2026-02-25")
    assert len(mail.outbox) == 1


def test_a_schedule_needs_a_cap_and_the_31st_means_the_last_day(sandbox, owner):
    watchlist = watch(owner, check(owner, SUPPLIERS), month_day=31)
    assert "needs a cap" in owner.post(watchlist.get_absolute_url(), {**MONTHLY, "name": "x", "credit_cap": ""}).text
    assert schedule.next_after(watchlist, datetime(2026, 2, 1, tzinfo=INDIA)).date() == date(2026, 2, 28)


def test_adding_and_removing(sandbox, owner):
    watchlist = watch(owner, check(owner, SUPPLIERS[:3]))
    watch(owner, check(owner, [*SUPPLIERS[2:], "NA"]))
    owner.post(f"{watchlist.get_absolute_url()}remove/", {"gstin": PUNCTUAL})
    run = run_at(owner.post(f"{watchlist.get_absolute_url()}recheck/"))
    assert (column(owner, run, "GSTIN"), run.credits) == (SUPPLIERS[1:], 0)


def test_filings_cost_one_credit_for_each_history_delivered(sandbox):
    sandbox.unknown.add(SUSPENDED)
    sandbox.fault = lambda gstin: "500" if gstin == QUARTERLY and sandbox.calls[gstin] > 1 else None
    with freeze_time("2026-05-25", tick=True) as clock:
        user = member(credits=100)
        assert "At most 10 credits" in user.post("/estimate/", {"gstins": "\n".join(SUPPLIERS), "filings": "on"}).text
        run = check(user, SUPPLIERS, filings="on")
        assert column(user, run, "Credits") == ["2", "2", "0", "1", "2"]
        assert "Filing history not checked" in column(user, run, "Reason")[3]
        assert "Overdue" in user.get(f"/runs/{run.key}/rows/5/").text
        costs = []
        for day in ("2026-05-25 20:00", "2026-06-11 18:00", "2026-06-11 18:31"):
            clock.move_to(day)
            costs.append(column(user, check(user, [PUNCTUAL, DEFAULTER], filings="on"), "Credits"))
    assert costs == [["0", "0"], ["0", "1"], ["1", "0"]]


def test_an_extension_counts_for_later_runs_only(sandbox):
    with freeze_time("2026-05-15", tick=True):
        user = member(credits=100)
        before = check(user, [DEFAULTER], filings="on")
        Extension.objects.create(form="GSTR1", period=date(2026, 4, 1), due_on=date(2026, 5, 18))
        after = check(user, [DEFAULTER], filings="on")
        assert column(user, before, "Verdict") + column(user, after, "Verdict") == ["review", "ok"]


def test_the_sample_watchlist_shows_changes_with_no_provider(owner):
    owner.post("/", {"sample": "1"})
    for _ in range(2):
        page = owner.post("/watchlists/sample/", follow=True).text
        assert "4 suppliers changed" in page and "back effect" in page
    assert "Suspended" in owner.get(Watchlist.objects.get().get_absolute_url()).text


@pytest.mark.parametrize(
    "now, said",
    [
        ({"taxpayer_type": "Composition"}, "Moved to the composition scheme."),
        ({"legal_name": "TANSY LIMITED"}, "Renamed from ZEPHYR LIMITED to TANSY LIMITED."),
        (
            {"address": "9, Kiln Road, Pune, 411002"},
            "Moved from 7, Spindle Lane, Pune, 411001 to 9, Kiln Road, Pune, 411002.",
        ),
        ({"status": "Cancelled", "cancelled_on": date(2026, 1, 9)}, "Cancelled from 9 Jan 2026."),
        ({"found": False}, "No longer found in the registry."),
        ({"legal_name": "Zephyr Ltd.", "source": "b", "address": "7 SPINDLE LANE, PUNE, Maharashtra, 411001"}, ""),
        ({"address": "", "taxpayer_type": ""}, ""),
    ],
)
def test_changes(now, said):
    then = datetime(2026, 1, 1, tzinfo=INDIA)
    before = Seen(1, True, "a", then, "ZEPHYR LIMITED", "", "Active", "Regular", "7, Spindle Lane, Pune, 411001")
    finding = Finding(seen=before._replace(checked_at=then + timedelta(30), **now), earlier=before, active_at=then)
    assert " ".join(text for _, text in changes(PUNCTUAL, finding, {})) == said


def test_a_supplier_saved_before_it_was_checked_is_still_watched(sandbox):
    with freeze_time("2026-01-01", tick=True) as clock:
        user = member(credits=100)
        unanswered = paste(user, [PUNCTUAL, BACK_DATED])
        user.post(f"/runs/{unanswered.key}/cancel/")
        watch(user, unanswered)
        check(user, [PUNCTUAL])
        sandbox.records.update(dict.fromkeys(SUPPLIERS, {"status": "Suspended"}))  # noqa: RUF024
        changed = changes_in(user, night(clock, "2026-01-25"))
    assert changed == {PUNCTUAL: "Suspended.", BACK_DATED: "First check: Suspended."}


def test_two_rechecks_of_one_list_at_once_are_one_run(sandbox, owner):
    def recheck(form):
        response = owner.post(f"{watchlist.get_absolute_url()}recheck/", {"submission": form})
        connection.close()
        return response["Location"]

    watchlist = watch(owner, paste(owner, SUPPLIERS))
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(recheck, "abcd"))) == 1


def test_no_history_is_bought_for_a_registration_that_files_no_returns(sandbox, owner):
    sandbox.records[PUNCTUAL] = {"type": "Input Service Distributor (ISD)"}
    assert [check(owner, [PUNCTUAL], filings="on").credits for _ in range(2)] == [1, 0]


def test_a_recheck_from_the_cache_says_so_and_offers_a_fresh_one(sandbox, owner):
    url = watch(owner, check(owner, SUPPLIERS)).get_absolute_url()
    sandbox.records[SUSPENDED] = {"status": "Suspended"}
    page = owner.post(f"{url}recheck/", follow=True).text
    assert "No supplier was rechecked." in page and "Nothing changed" not in page
    assert "Fetch all afresh, at most 5 credits" in page
    fresh = finish(run_at(owner.post(f"{url}recheck/", {"fresh": "", "most": 5})))
    assert (changes_in(owner, fresh), fresh.credits) == ({SUSPENDED: "Suspended."}, 5)


def test_a_list_saved_from_a_run_with_filing_keeps_it(sandbox):
    with freeze_time("2026-05-25", tick=True):
        user = member(credits=100)
        url = user.post(f"/runs/{check(user, [DEFAULTER], filings='on').key}/watch/", {"name": "Client"})["Location"]
        assert column(user, finish(run_at(user.post(f"{url}recheck/"))), "Verdict") == ["review"]


def test_a_list_larger_than_its_cap_is_gone_through_in_turn(sandbox):
    with freeze_time("2026-01-01", tick=True) as clock:
        user = member(credits=100)
        watch(user, check(user, SUPPLIERS), credit_cap=2)
        months = [column(user, night(clock, f"2026-0{month}-25"), "Credits") for month in (1, 2, 3)]
    assert ["".join(credits) for credits in months] == ["11000", "00110", "10001"]


def test_a_recheck_that_fails_stands_on_the_newest_answer_that_anyone_had(sandbox):
    with freeze_time("2026-01-01", tick=True) as clock:
        user = member(credits=100)
        watch(user, check(user, [SUSPENDED]), month_day=28)
        clock.move_to("2026-02-20")
        sandbox.records[SUSPENDED] = {"status": "Suspended"}
        check(member("other@example.com", credits=1), [SUSPENDED])
        sandbox.fault = lambda gstin: "500"
        run = night(clock, "2026-02-28")
        assert column(user, run, "Verdict") == ["problem"] and "FIRM" in user.get(run.get_absolute_url()).text
    assert mail.outbox[-1].subject == "Client: 1 not fully checked"


def test_a_list_shows_the_newest_answer_that_its_user_has_had(sandbox, owner):
    run = check(owner, [SUSPENDED])
    watchlist = watch(owner, run)
    sandbox.records[SUSPENDED] = {"status": "Suspended"}
    finish(run_at(owner.post(f"/runs/{run.key}/recheck/", {"gstin": SUSPENDED})))
    assert "<td>Suspended<br>" in owner.get(watchlist.get_absolute_url()).text


def test_a_first_filing_history_has_nothing_to_be_unchanged_from(sandbox):
    with freeze_time("2026-01-01", tick=True) as clock:
        user = member(credits=100)
        watch(user, check(user, [PUNCTUAL]), with_filings="on")
        page = user.get(night(clock, "2026-01-25").get_absolute_url()).text
    assert "return filing was checked for the first time" in page and "Nothing changed" not in page
