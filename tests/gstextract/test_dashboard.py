import csv
import io
import re
from datetime import timedelta

from django.utils import timezone
from freezegun import freeze_time

from billing import holds, ledger
from billing.gate import money
from billing.models import Line
from billing.payers import Credits
from tests.helpers import HTMX, check, download, finish, member, paste, upload
from tests.numbers import numbers
from verify.models import Run


def downloaded(user):
    return list(csv.DictReader(io.StringIO(download(user, "/dashboard/statement.csv").decode("utf-8-sig"))))


def resume(user, run):
    user.post(f"/runs/{run.key}/resume/")
    finish(run)


def chart(user):
    return user.get("/dashboard/").context["chart"]


def test_one_screen_says_why_a_run_cost_what_it_did(registry, owner, stranger):
    check(stranger, numbers(30))
    registry.unknown.update(numbers(3, 30))
    run = check(owner, [*numbers(45), *numbers(4), "27X"])
    page = owner.get("/dashboard/")
    assert "50 rows: 12 fresh, 30 cached, 4 repeated, 3 not found, 1 invalid" in page.text
    assert (page.context["chart"]["bars"][-1]["charged"], page.context["chart"]["free"]) == (12, 33)
    paid = owner.get(f"/dashboard/statement/{Line.objects.get(reference=run.key).pk}/", headers=HTMX).text
    assert [gstin for gstin in numbers(45) if gstin in paid] == numbers(12, 33)


def test_the_running_balance_is_right_on_every_page_and_in_the_download(registry):
    user = member(credits=2)
    run = check(user, numbers(5))
    for _ in range(30):
        ledger.grant(user.account, 1, label="=gift")
    user.post(f"/runs/{run.key}/resume/")
    finish()
    first = user.get("/dashboard/statement/").context
    second = user.get("/dashboard/statement/", {"before": first["older"]}).context
    shown = [(line.amount, balance) for line, balance, _ in first["lines"] + second["lines"]]
    assert shown == [(-3, 27), *((1, n) for n in range(30, 0, -1)), (-2, 0), (2, 2)] and second["older"] is None
    rows = downloaded(user)
    assert [(int(row["Credits"]), int(row["Balance"])) for row in rows] == shown[::-1]
    assert rows[2]["Description"] == "'=gift"


def test_a_run_resumed_after_a_purchase_leaves_its_first_line_alone(registry):
    user = member(credits=25)
    run = check(user, numbers(40))
    past = downloaded(user)
    ledger.grant(user.account, 100)
    resume(user, run)

    rows = downloaded(user)
    assert rows[:2] == past
    assert [row["Balance"] for row in rows] == ["25", "0", "100", "85"]
    assert [row["Rows by outcome"] for row in rows] == ["", "25 fresh records", "", "15 fresh records"]
    page = user.get("/dashboard/statement/")
    assert [row.balance for row in page.context["lines"]] == [85, 100, 0, 25]
    assert "40 fresh" not in page.text
    opened = [user.get(f"/dashboard/statement/{line.pk}/").text for line in Line.objects.order_by("pk")]
    paid_for = [[gstin for gstin in numbers(40) if gstin in text] for text in opened]
    assert paid_for == [[], numbers(25), [], numbers(15, 25)]


def test_a_run_resumed_with_nothing_between_gets_a_new_line(registry, owner):
    run = paste(owner, numbers(5))
    Run.objects.update(credit_cap=2)
    resume(owner, finish(run))
    assert [(row["Credits"], row["Balance"]) for row in downloaded(owner)] == [
        ("100", "100"),
        ("-2", "98"),
        ("-3", "95"),
    ]


def test_a_line_is_marked_while_its_run_is_going_and_closes_if_that_is_deleted(registry, owner):
    run = paste(owner, numbers(5))
    with money():
        holds.spend(dict.fromkeys(Credits(owner.account.pk).reserve(2, run.key), run.ledger_label))
    assert "Still going" in owner.get("/dashboard/statement/").text
    owner.post(f"/runs/{run.key}/delete/")
    assert "Still going" not in owner.get("/dashboard/statement/").text


def test_a_take_back_opens_to_its_own_reason(owner):
    for reason in ("First mistake", "Second mistake"):
        ledger.take_back(owner.account.lots.get().pk, 1, reason=reason)
    opened = owner.get(f"/dashboard/statement/{Line.objects.latest('pk').pk}/").text
    assert "Second mistake" in opened and "First mistake" not in opened


def test_the_chart_counts_a_visitor_s_daily_lookups_as_free(registry, owner, client):
    check(client, numbers(4))
    client.force_login(owner.user)
    assert (chart(owner)["charged"], chart(owner)["free"]) == (0, 4)


def test_the_chart_remembers_deleted_runs_but_not_drafts(registry, owner):
    check(owner, numbers(3))
    check(owner, numbers(5))
    check(owner, numbers(1))
    upload(owner, "\n".join(numbers(6)))
    before = chart(owner)
    for run in Run.objects.all():
        owner.post(f"/runs/{run.key}/delete/")
    assert not Run.objects.exists()
    assert (before["charged"], before["free"]) == (5, 4)
    assert chart(owner) == before


def test_the_chart_puts_charges_on_the_day_they_were_made(registry):
    with freeze_time(timezone.localtime().replace(hour=12), tick=True) as clock:
        user = member(credits=2)
        run = check(user, numbers(5))
        clock.tick(timedelta(2))
        ledger.grant(user.account, 10)
        resume(user, run)
        assert [bar["charged"] for bar in chart(user)["bars"][-3:]] == [2, 0, 3]


def test_a_small_day_s_bar_is_one_unit_high(registry, owner):
    check(owner, numbers(1))
    Run.objects.update(free=1000)
    assert re.findall(r'<rect [^>]*height="(\w+)"', owner.get("/dashboard/").text) == ["1", "120"]
