import re
import subprocess
import sys
from datetime import date, timedelta
from threading import BoundedSemaphore, Event

import pytest
from django.test import Client
from django.utils import timezone
from freezegun import freeze_time

from billing.models import FreeDay, Hold
from tests.filers import filed
from tests.helpers import balance, finish, member, paste, wait_for_runs
from tests.numbers import numbers
from tests.processes import ROOT, wait_until
from verify.api import batch
from verify.engine.dispatcher import Dispatcher
from verify.models import ApiKey, Run, Snapshot
from verify.registry import samples

URL = "/api/v1/gstin/batch"


def caller(user):
    return Client(enforce_csrf_checks=True, headers={"x-api-key": ApiKey.issue(user.user.pk, "test")})


@pytest.fixture
def api(registry, owner):
    with Dispatcher():
        yield caller(owner)


def send(client, items):
    requests = [{"gstin": item} if isinstance(item, str) else item for item in items]
    response = client.post(URL, {"requests": requests}, "application/json")
    assert response.status_code == 200
    return response


def codes(response):
    return [result.get("code", result["status"]) for result in response.json()["results"]]


def test_a_batch(api, registry, owner):
    found, unknown, unsupported = numbers(3)
    registry.unknown, registry.unsupported = {unknown}, {unsupported}
    response = send(api, [found, unknown, "27ZZZCA1001ZIZN", found.lower(), unsupported])
    body = response.json()
    assert (body["status"], body["count"], body["billed"], body["rateLimited"]) == ("ok", 5, 1, 0)
    assert codes(response) == ["ok", "error", "error", "ok", "error"]
    first, missing, invalid, repeat, _ = body["results"]
    assert (first["data"]["gstin"], first["data"]["status"], first["error"]) == (found, "Active", None)
    assert missing == {"status": "error", "error": "not found in the GST registry", "data": None}
    assert "27ZZZCA1001Z1ZN" in invalid["error"] and repeat["data"] == first["data"] | {"billed": False}
    headers = ("x-api-remaining-credits", "x-rate-limit-limit", "x-rate-limit-remaining", "retry-after")
    assert [response.headers.get(name) for name in headers] == ["99", "600", "595", None]
    assert send(api, [found]).json()["billed"] == 0
    assert send(api, [{"gstin": found, "max_age_days": 0}]).json()["billed"] == 1
    assert "API: test" in owner.get("/dashboard/statement/").text


def test_order_is_priority_for_credits_and_a_402_uses_no_slot(api, settings):
    settings.API_RATE = 4
    send(api, numbers(1, 50))
    response = send(caller(member("two@example.com", credits=2)), [*numbers(6), *numbers(1, 50)])
    assert codes(response) == ["ok", "ok", 402, 402, 402, 402, "ok"]
    assert response.json()["results"][2]["error"] == "insufficient credits"
    assert (response.json()["billed"], response.headers["x-rate-limit-remaining"]) == (2, "1")


def test_items_past_the_window_are_turned_away_and_not_run(api, registry, settings):
    settings.API_RATE, settings.RATE_WINDOW = 3, 60
    response = send(api, numbers(5))
    assert (codes(response), response.json()["rateLimited"]) == (["ok"] * 3 + [429] * 2, 2)
    assert response.json()["results"][4]["retryAfter"] == int(response.headers["retry-after"]) > 50
    assert codes(send(api, numbers(2, 3))) == [429, 429]
    assert codes(send(api, numbers(2))) == [429, 429]  # cached, and still turned away
    assert (registry.calls.total(), Run.objects.count(), FreeDay.objects.count()) == (3, 1, 0)


def test_unfinished_items_come_back_as_429_and_are_never_charged(api, registry, owner, settings):
    settings.API_WAIT, release = 1.5, Event()
    quick, slow = numbers(2)
    registry.latency = lambda gstin: gstin == slow and release.wait(20) and 0
    response = send(api, [quick, slow])
    assert (codes(response), response.json()["billed"], balance(owner)) == (["ok", 429], 1, 99)
    assert not Hold.objects.filter(state="open").exists()
    release.set()
    wait_until(Snapshot.objects.filter(gstin=slow).exists)
    assert (codes(send(api, [slow])), balance(owner), registry.calls[slow]) == (["ok"], 99, 1)


def test_a_run_whose_request_died_charges_nothing_after_its_deadline(registry, owner):
    run = paste(owner, numbers(5))
    Run.objects.update(deadline=timezone.now() - timedelta(seconds=1))
    assert (finish(run).tally["deferred"], balance(owner), registry.calls.total()) == (5, 100, 0)


def test_an_outage_is_a_429_with_its_own_text(api, registry):
    registry.fault = lambda gstin: "500"
    [result] = send(api, numbers(1)).json()["results"]
    assert result["code"] == 429 and "not available" in result["error"]


def test_with_every_waiting_place_taken_only_the_cache_answers(api, registry, monkeypatch):
    send(api, numbers(1))
    monkeypatch.setattr(batch, "waiters", BoundedSemaphore(0))
    assert codes(send(api, numbers(2))) == ["ok", 429]
    wait_for_runs()


@pytest.mark.parametrize(
    "body",
    ["", "{", "[]", "null", '{"requests": {}}', b"\xff\x00", "[" * 10**5, {"requests": [{}] * 201}],
    ids=range(8),
)
def test_a_malformed_body_is_refused_whole(api, body):
    response = api.post(URL, body, "application/json")
    assert (response.status_code, response.json()["status"]) == (400, "error")


def test_malformed_items_get_final_errors(api):
    [good] = numbers(1)
    ages = [{"gstin": good, "max_age_days": days} for days in (-1, "1", True, [], float("nan"))]
    items = [None, 7, [], {}, {"gstin": 7}, "", "\x00\ud800", " ".join(numbers(2)), *ages]
    assert codes(send(api, items)) == ["error"] * len(items)
    assert send(api, []).json()["count"] == 0


def test_the_single_form(api, registry):
    registry.unknown.update(numbers(1, 1))
    replies = [api.get(f"/api/v1/gstin/{text}") for text in (*numbers(2), "nonsense")]
    assert [(reply.status_code, reply.json()["billed"]) for reply in replies] == [(200, 1), (404, 0), (400, 0)]
    assert caller(member("broke@example.com")).get(f"/api/v1/gstin/{numbers(1, 9)[0]}").status_code == 402


def test_with_no_provider_real_numbers_are_refused_whole(owner):
    assert caller(owner).post(URL, {"requests": [{"gstin": numbers(1)[0]}]}, "application/json").status_code == 503
    assert send(caller(owner), samples.NUMBERS[:1]).json()["results"][0]["data"]["sample"] is True


def test_a_key_is_shown_once_stored_hashed_and_revocable(owner):
    secret = re.search(r'id="secret">(\S+)<', owner.post("/dashboard/keys/", {"name": "Tally"}).text)[1]
    assert owner.post("/dashboard/keys/", {"name": "Tally"}).status_code == 302
    assert secret not in str(ApiKey.objects.values().get()) + owner.get("/dashboard/").text
    client = Client(headers={"x-api-key": secret})
    send(client, [])
    owner.post(f"/dashboard/keys/{ApiKey.objects.get().pk}/revoke/")
    assert client.post(URL, {"requests": []}, "application/json").status_code == 401


@pytest.mark.parametrize("language, command", [("sh", ["sh", "-ec"]), ("python", [sys.executable, "-c"])])
def test_the_examples_in_the_docs_run(install, language, command):
    install.run("grant", "docs@example.com", 5, "--create")
    environment = {"KEY": install.run("apikey", "docs@example.com").stdout.strip(), "SITE": install.serve().url}
    examples = re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.DOTALL)
    outputs = [subprocess.check_output([*command, code], env=install.environment | environment) for code in examples]
    assert outputs and all(b"KESTREL WEAVES" in output for output in outputs)


def verdicts(response):
    return [result["data"]["verdict"] for result in response.json()["results"]]


def test_an_item_s_fields_are_judged_as_a_file_s_columns_are(api, registry):
    regular, composition = numbers(2)
    registry.records[composition] = {"type": "Composition"}
    today = f"{timezone.localdate()}"
    cases = [
        ({"gstin": regular, "invoice_date": "2019-04-11"}, "problem"),
        ({"gstin": regular, "invoice_date": "12/04/2019", "name": f"Firm {regular[2:12]}", "tax": 9.5}, "ok"),
        ({"gstin": regular, "invoice_date": "soon"}, "unchecked"),
        ({"gstin": regular, "name": "Quillon & Sons"}, "review"),
        ({"gstin": regular, "pan": "ZZZCA1002Z"}, "review"),
        ({"gstin": composition, "invoice_date": today, "tax": "1,800.00"}, "problem"),
        ({"gstin": composition, "invoice_date": today, "tax": 1800, "reverse_charge": True}, "ok"),
    ]
    response = send(api, [item for item, _ in cases])
    assert (verdicts(response), response.json()["billed"]) == ([word for _, word in cases], 2)
    assert api.get(f"/api/v1/gstin/{regular}", {"invoice_date": "2019-04-11"}).json()["data"]["verdict"] == "problem"


def test_no_field_is_ignored_in_silence(api):
    [gstin] = numbers(1)
    items = [{"gstin": gstin, "invoiceDate": "2019"}, {"gstin": gstin, "filings": "no"}, {"gstin": gstin, "tax": [1]}]
    unknown, *refused = send(api, items).json()["results"]
    assert (
        unknown["ignored"] == ["invoiceDate"] and [result["error"][:13] for result in refused] == ["invalid item:"] * 2
    )
    data = send(api, [{"gstin": gstin, "filings": True}]).json()["results"][0]["data"]
    assert (data["verdict"], data["filing_checked"]) == ("unchecked", False) and "gives filing" in data["reasons"][0]


@pytest.fixture
def histories(fakes, settings, transactional_db):
    fake = fakes("sandbox")
    settings.PROVIDERS = [fake.config()]
    fake.filings.update(dict.fromkeys(numbers(4), filed(last=date(2025, 4, 1))))
    with freeze_time("2027-01-04", tick=True), Dispatcher():
        yield fake


def test_filings_are_billed_exactly_for_the_items_that_ask(histories):
    user = member(credits=100)
    asking, plain = numbers(2)
    items = [{"gstin": asking, "filings": True, "invoice_date": "2025-05-14"}, plain]
    response = send(caller(user), items)
    assert (verdicts(response), response.json()["billed"], balance(user)) == (["problem", "ok"], 3, 97)
    assert [result["credits"] for result in response.json()["results"]] == [2, 1]
    assert "not asked for, or checked, for 1 supplier" in user.get(Run.objects.get().get_absolute_url()).text
    assert send(caller(user), items).json()["billed"] == 0
    assert caller(user).get(f"/api/v1/gstin/{plain}?filings=true").json()["billed"] == 1


def test_order_is_priority_whatever_the_tax_and_with_filings(histories):
    items = [{"gstin": gstin, "filings": True, "tax": 10**place} for place, gstin in enumerate(numbers(3))]
    response = send(caller(member(credits=3)), items)
    first, second, _ = (result["data"] for result in response.json()["results"])
    assert (codes(response), response.json()["billed"]) == (["ok", "ok", 402], 3)
    assert (first["filing_checked"], second["filing_checked"], second["verdict"]) == (True, False, "unchecked")


def test_no_history_is_bought_for_an_item_past_the_window(histories, settings):
    user = member(credits=100)
    send(caller(user), numbers(2))
    settings.API_RATE, settings.RATE_WINDOW = 1, 60
    response = send(caller(user), [{"gstin": gstin, "filings": True} for gstin in numbers(2)])
    assert (codes(response), response.json()["billed"]) == (["ok", 429], 1)


def test_no_history_is_bought_for_a_repeat_that_is_turned_away(histories, settings):
    settings.API_RATE, settings.RATE_WINDOW = 1, 60
    [gstin] = numbers(1)
    response = send(caller(member(credits=100)), [gstin, {"gstin": gstin, "filings": True}])
    assert (codes(response), response.json()["billed"]) == (["ok", 429], 1)
