import pytest
from django.apps import apps
from django.contrib import admin
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from billing import purchases, refunds
from billing.models import Entry, Lot, Purchase
from tests.helpers import balance, check, member
from tests.numbers import numbers

MONEY = ["billing.lot", "billing.entry", "billing.hold", "billing.counter", "billing.purchase", "billing.refund"]
MONEY += ["billing.flag"]


@pytest.fixture
def staff(transactional_db):
    return member("staff@example.com", is_staff=True, is_superuser=True)


def url(model, page="changelist", *args):
    return reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_{page}", args=args)


def activity(n):
    user = member(f"{n}@example.com", credits=10)
    check(user, numbers(2, 10 * n))
    check(Client(REMOTE_ADDR=f"192.0.2.{n}"), numbers(3, 10 * n))
    Purchase.objects.create(account=user.account, reference=n, credits=50, price=5000, link_id=n)
    purchases.record({"id": n, "status": "paid", "amount_paid": 5000}, f"pay_{n}")
    refunds.record(f"refund_{n}", f"pay_{n}", 100)
    Purchase.objects.create(account=user.account, reference=-n, credits=50, price=5000, link_id=-n)
    purchases.record({"id": -n, "status": "paid", "amount_paid": 1}, f"pay_short_{n}")


def test_no_list_s_queries_grow_with_its_rows(registry, staff):
    def queries(model, **query):
        with CaptureQueriesContext(connection) as captured:
            assert staff.get(url(model), query).status_code == 200
        return len(captured)

    activity(1)
    few = {model: queries(model) for model in admin.site._registry}
    for n in range(2, 6):
        activity(n)
    assert {model: queries(model) for model in admin.site._registry} == few
    assert all(queries(model, q="1@example.com") for model in admin.site._registry)
    assert staff.get(url(Entry), {"q": "1@example.com"}).context["cl"].result_count == 5


def test_money_is_read_only_for_superusers_too(registry, staff):
    activity(1)
    for model in map(apps.get_model, [*MONEY, "verify.run", "verify.snapshot", "verify.providerday"]):
        pk = model.objects.first().pk
        assert staff.get(url(model, "change", pk)).status_code == 200
        writes = [url(model, "add"), url(model, "change", pk), url(model, "delete", pk)]
        assert [staff.post(write, {"post": "yes"}).status_code for write in writes] == [403] * 3


def test_granting_and_taking_back_need_a_reason_record_who_and_happen_once(staff, owner):
    grant = {"action": "grant", "_selected_action": owner.user.pk, "credits": 40, "once": "form-1"}
    assert "This field is required" in staff.post(url(type(owner.user)), grant).text
    for _ in range(2):
        staff.post(url(type(owner.user)), grant | {"reason": "Paid by cheque"})
    take = {"action": "take_back", "_selected_action": Lot.objects.latest("pk").pk, "credits": 15, "once": "form-2"}
    assert "This field is required" in staff.post(url(Lot), take).text
    for _ in range(2):
        staff.post(url(Lot), take | {"reason": "Cheque was short"})
    assert balance(owner) == 125
    assert list(Entry.objects.order_by("pk").values_list("amount", "staff__user__email", "reason"))[1:] == [
        (40, "staff@example.com", "Paid by cheque"),
        (-15, "staff@example.com", "Cheque was short"),
    ]


def test_the_overview(registry, staff):
    activity(1)
    page = staff.get("/admin/overview/")
    figures = {label: figure for section in page.context["sections"].values() for label, figure in section.items()}
    labels = ("Sold", "Spent", "Outstanding", "Provider calls", "Charged to users and quotas", "Cache hit rate")
    assert [figures[label] for label in labels] == ["50", "2", "57", "3", "3", "40%"]
    assert "every check passes" in page.text
    Lot.objects.update(remaining=0)
    assert "ledger differs" in staff.get("/admin/overview/").text
