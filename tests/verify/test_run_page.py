import html
import re
from datetime import date

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from freezegun import freeze_time

from tests.helpers import HTMX, balance, check, column, finish, member, paste, run_at, table, upload
from tests.numbers import numbers
from verify.models import Run


def rows_on(page):
    return [int(position) for position in re.findall(r'<tbody id="row-(\d+)"', page.text)]


def test_every_row_appears_at_once_and_the_page_refreshes_without_javascript(registry, owner):
    check(owner, numbers(1))
    run = paste(owner, [*numbers(2), "27ZZZCA1001ZIZN"])
    page = owner.get(run.get_absolute_url())
    assert rows_on(page) == [1, 2, 3] and "pending=2&" in page.text and 'http-equiv="refresh"' in page.text
    assert "FIRM" in page.text and "Did you mean 27ZZZCA1001Z1ZN?" in page.text
    assert column(owner, run) == ["cached", "pending", "invalid"]
    assert rows_on(owner.get(run.get_absolute_url(), {"pending": "2"}, headers=HTMX)) == []
    finish()
    poll = owner.get(run.get_absolute_url(), {"pending": "2"}, headers=HTMX)
    assert rows_on(poll) == [2] and "hx-trigger" not in poll.text and "98 credits" in poll.text
    assert 'http-equiv="refresh"' not in owner.get(run.get_absolute_url()).text


def test_queries_do_not_grow_with_the_run(registry):
    def queries(size):
        user = member(f"{size}@example.com", credits=1)
        with CaptureQueriesContext(connection) as submitting:
            run = paste(user, numbers(size))
        with CaptureQueriesContext(connection) as watching:
            user.get(run.get_absolute_url())
            user.get(run.get_absolute_url(), {"pending": "1,2,3"}, headers=HTMX)
        return len(submitting), len(watching)

    small, large = queries(10), queries(2000)
    assert small[1] == large[1] and large[0] < small[0] + 25


def test_the_answer_filters_search_order_and_pages(registry):
    user, listed = member(credits=200), numbers(150)
    registry.records[listed[120]] = {"status": "Suspended", "name": "100% <b>COTTON</b>"}
    registry.records[listed[5]] = {"status": "Provisional"}
    lines = [f'{gstin},"{"2,40,118" if place == 120 else 10}"' for place, gstin in enumerate(listed)]
    run = run_at(upload(user, "\n".join(["GSTIN,Tax", *lines])))
    user.post(f"/runs/{run.key}/start/")
    finish()

    def shown(**query):
        return rows_on(user.get(run.get_absolute_url(), query))

    page = user.get(run.get_absolute_url()).text
    assert "1 problem, 1 to review, ₹2,40,118 of tax at stake" in page and "&lt;b&gt;COTTON" in page
    assert listed[120] in registry.order[:8]
    assert shown()[:3] == [121, 6, 1]
    assert shown(order="input", page=2) == shown(order="input", page=99) == list(range(101, 151))
    assert (shown(show="review"), shown(q="<b>cot 0%"), shown(q=listed[7].lower()), shown(q="%\0")) == (
        [6],
        [121],
        [8],
        [121],
    )


def test_a_recheck_is_a_new_run_that_costs_no_more_than_it_says(registry, settings):
    settings.SESSION_COOKIE_AGE = 10**8
    with freeze_time("2026-06-01", tick=True) as clock:
        user, listed = member(credits=100), numbers(4)
        check(user, listed[:3])
        clock.move_to("2026-06-20")
        first = check(user, listed)
        page = user.get(first.get_absolute_url()).text
        assert "Recheck 3 older answers, at most 3 credits" in page and "19 days ago" in page

        registry.records[listed[0]] = {"status": "Cancelled", "cancelled": date(2026, 5, 1)}
        registry.fault = lambda gstin: "500" if gstin == listed[1] else None
        second = finish(run_at(user.post(f"/runs/{first.key}/recheck/")))
        rows = table(user, second)
        assert [row["Outcome"] for row in rows] == ["charged", "failed", "charged", "cached"]
        assert "back effect; it showed Active on 1 Jun 2026" in rows[0]["Reason"]
        assert "older answer, from 1 Jun 2026, was “Active”" in rows[1]["Reason"] and rows[1]["Verdict"] == "unchecked"
        assert (second.parent, balance(user), column(user, first, "Status")) == (first, 94, ["Active"] * 4)

        third = finish(run_at(user.post(f"/runs/{second.key}/recheck/", {"gstin": listed[3]})))
        assert column(user, third) == ["cached", "cached", "cached", "charged"]


def test_a_visitor_s_long_paste_is_refused_and_kept_through_sign_up(registry, client):
    response = client.post("/", {"gstins": "\n".join(listed := numbers(51))})
    assert response.status_code == 400 and listed[50] in response.text
    assert 'name="account" value="signup"' in response.text
    assert not Run.objects.exists()
    account = {"email": "new@example.com", "password1": "a long made-up phrase", "password2": "a long made-up phrase"}
    assert listed[50] in client.post("/accounts/signup/", account, follow=True).text


def test_a_run_takes_50000_rows_at_most(owner):
    assert "at most 50,000 rows" in owner.post("/", {"gstins": "NA\n" * 50_001}).text


def test_the_form_shows_the_most_it_can_cost(registry, owner):
    check(owner, numbers(2))
    text = owner.post("/estimate/", {"gstins": "\n".join([*numbers(5), *numbers(1, 4), "27X"])}).text
    assert "7 rows, 1 invalid" in text and "At most 3 credits" in text


@pytest.mark.parametrize(
    "hops, forwarded", [(None, "192.0.2.{}"), (1, "192.0.2.{}, 198.51.100.1"), (1, "2001:db8::{}")]
)
def test_a_forged_forwarding_header_buys_no_quota(registry, settings, hops, forwarded):
    settings.TRUSTED_PROXIES = hops
    runs = [check(Client(headers={"X-Forwarded-For": forwarded.format(n)}), numbers(8, 10 * n)) for n in (1, 2)]
    assert [run.quota_used for run in runs] == [8, 2]


def test_deleting_a_run_leaves_the_ledger_whole(registry, owner):
    run = check(owner, numbers(3))
    owner.post(f"/runs/{run.key}/delete/")
    finish()
    assert owner.get(run.get_absolute_url()).status_code == 404
    assert "Pasted list, 3 rows" in owner.get("/dashboard/statement/").text and balance(owner) == 97


@pytest.mark.parametrize(
    "query, positions", [({"show": "problem"}, [2]), ({"q": "tansy"}, [2]), ({"order": "problems"}, [2, 1, 3])]
)
def test_a_filter_or_search_opened_during_a_run_gains_its_rows(registry, owner, query, positions):
    def next_poll(page):
        return owner.get(html.unescape(re.search(r'id="poll" hx-get="(.*?)"', page.text)[1]), headers=HTMX)

    registry.records[numbers(3)[1]] = {"status": "Suspended", "name": "TANSY LIMITED"}
    quiet = next_poll(owner.get(paste(owner, numbers(3)).get_absolute_url(), query))
    assert rows_on(quiet) == [] and "No row matches.<" not in quiet.text
    finish()
    assert rows_on(next_poll(quiet)) == positions
