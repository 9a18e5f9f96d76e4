import csv
import io

from billing import ledger
from billing.models import Line
from tests.helpers import HTMX, check, download, finish, member
from tests.numbers import numbers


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
    assert shown == [(-5, 27), *((1, n) for n in range(32, 2, -1)), (2, 2)] and second["older"] is None
    rows = list(csv.DictReader(io.StringIO(download(user, "/dashboard/statement.csv").decode("utf-8-sig"))))
    assert [(int(row["Credits"]), int(row["Balance"])) for row in rows] == shown[::-1]
    assert rows[1]["Description"] == "'=gift"
