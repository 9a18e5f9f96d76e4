"""One contract for every adapter, against a fake that speaks its provider's wire format."""

from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

import pytest
from freezegun import freeze_time

from tests.fakes.registry import KEY
from tests.filers import filed
from tests.numbers import numbers
from verify.registry import ADAPTERS, connect, fields, read_providers
from verify.registry.answers import FILINGS, Ask, Failure, Fault, Found, NotFound, Unsupported

[NUMBER] = numbers(1)


@pytest.fixture(params=ADAPTERS)
def fake(request, fakes):
    return fakes(request.param)


def answer(fake, ask=None, **config):
    adapter = connect(replace(fake.config(), **config))
    adapter.transport.seconds = 0.5 if fake.fault(NUMBER) == "timeout" else 10
    return adapter.fetch([ask or Ask(NUMBER)]).answers[0]


def test_found(fake):
    fake.records[NUMBER] = {"status": "Cancelled suo-moto", "cancelled": date(2026, 1, 5), "trade": "NA"}
    found = answer(fake)
    assert (found.legal_name, found.trade_name) == (f"FIRM {NUMBER[2:12]} PRIVATE LIMITED", "")
    assert (found.status, found.taxpayer_type) == ("Cancelled suo-moto", "Regular")
    assert (found.registered_on, found.cancelled_on) == (date(2019, 4, 12), date(2026, 1, 5))
    assert found.address == "7, Spindle Lane, Pune, 411001" and NUMBER in str(found.raw)


def test_a_missing_status_is_never_active(fake):
    fake.records[NUMBER] = {"status": None}
    found = answer(fake)
    assert (found.status, found.cancelled_on) == ("", None)


def test_not_found_needs_the_exact_signal(fake):
    fake.unknown.add(NUMBER)
    assert isinstance(answer(fake), NotFound)
    fake.unknown, fake.unsupported = set(), {NUMBER}
    assert isinstance(answer(fake), Failure if fake.name == "gstinapi_com" else Unsupported)


@pytest.mark.parametrize(
    "fault, kind",
    [(name, Fault.BAD) for name in ("html", "404", "redirect", "huge", "other", "nameless")]
    + [("500", Fault.DOWN), ("timeout", Fault.DOWN), ("401", Fault.KEY), ("402", Fault.CREDIT), ("429", Fault.RATE)],
)
def test_anything_else_is_a_failure(fake, fault, kind):
    fake.fault = lambda gstin: fault
    failure = answer(fake)
    assert failure.fault == kind and KEY not in repr(failure)
    assert failure.retry_after == (1 if fault == "429" else None)
    assert fake.calls[NUMBER] == 1


def test_a_wrong_key_and_a_dead_server(fake):
    assert answer(fake, key="wrong").fault == Fault.KEY
    fake.kill()
    failure = answer(fake)
    assert (failure.fault, failure.maybe_billed) == (Fault.DOWN, False)


def test_sandbox_signs_in_again_once(fakes):
    fake = fakes("sandbox")
    adapter = connect(fake.config())
    adapter.fetch([Ask(NUMBER)])
    fake.token = "token-2"
    assert all(isinstance(adapter.fetch([Ask(NUMBER)]).answers[0], Found) for _ in range(2))
    assert fake.sign_ins == 2


@pytest.mark.parametrize("name", ["sandbox", "gstinapi_com"])
def test_filings(fakes, name):
    fake, month = fakes(name), (date.today() - timedelta(100)).replace(day=1)
    fake.filings[NUMBER] = filed(month, month)
    returns = answer(fake, Ask(NUMBER, FILINGS)).details["returns"]
    assert [row[:2] for row in returns] == [["GSTR1", f"{month:%Y-%m}"], ["GSTR3B", f"{month:%Y-%m}"]]


def test_a_relayed_answer_keeps_its_age(fakes):
    fake = fakes("batch")
    fake.checked_at = datetime.now(UTC) - timedelta(20)
    assert answer(fake).checked_at == fake.checked_at
    assert answer(fake, Ask(NUMBER, max_age_days=1)).fault == Fault.BAD


@pytest.mark.parametrize("written", ["2017-01-05", "05/01/2017", "5/1/2017", "05-01-2017", "2017-01-05T00:00:00Z"])
def test_dates_are_iso_or_day_first(written):
    assert fields.day(written) == date(2017, 1, 5)


@pytest.mark.parametrize("empty", [None, "", "NA", "NULL", "-", "1800-01-01", "01/01/1800"])
def test_empty_dates(empty):
    assert fields.day(empty) is None


@pytest.mark.parametrize(
    "environ, message",
    [
        ({"GSTEXTRACT_PROVIDERS": "gstinapi"}, "gstinapi_in"),
        ({"GSTEXTRACT_PROVIDERS": "gstinapi_in"}, "GSTINAPI_IN_KEY"),
        ({"SANDBOX_KEY": "k"}, "SANDBOX_SECRET"),
        ({"BATCH_KEY": "k"}, "BATCH_URL"),
        ({"GSTINAPI_IN_KEY": "k", "GSTINAPI_IN_RATE": "fast"}, "GSTINAPI_IN_RATE"),
    ],
)
def test_a_wrong_setting_is_named(environ, message):
    with pytest.raises(ValueError, match=message):
        read_providers(environ)


@pytest.mark.parametrize("name", ["sandbox", "gstinapi_com"])
def test_a_supplier_that_has_filed_nothing_has_an_empty_history(fakes, name):
    details = answer(fakes(name), Ask(NUMBER, FILINGS)).details
    assert (details["returns"], details["since"]) == ([], f"{fields.last_financial_year()}-04")


@pytest.mark.parametrize("failing", ["track", "preference"])
@pytest.mark.parametrize("rest", [{}, {"data": {"EFiledlist": [], "response": []}}])
def test_a_registry_fault_inside_a_200_fails_the_history(fakes, failing, rest):
    fake = fakes("sandbox")
    working = fake.sandbox_filings
    fault = (200, {"data": {"status_cd": "0", "error": {"error_cd": "GEN5008"}, **rest}})
    fake.sandbox_filings = lambda path, *asked: fault if path.endswith(failing) else working(path, *asked)
    assert answer(fake, Ask(NUMBER, FILINGS)).fault == Fault.BAD


@pytest.mark.parametrize("rows, found", [(None, True), ("NA", True), ([], True), ({}, False), (False, False)])
def test_only_an_empty_value_means_that_nothing_was_filed(fakes, rows, found):
    fake = fakes("gstinapi_com")
    usual = fake.gstinapi_com
    fake.gstinapi_com = lambda record: (200, usual(record)[1] | {"filing_data": rows})
    assert isinstance(answer(fake, Ask(NUMBER, FILINGS)), Found) == found


@pytest.mark.parametrize("rows, calls", [(filed(), 4), ([], 3), (filed(days=[("CMP08", 18)], every=3), 2)])
def test_sandbox_is_asked_for_a_frequency_only_where_there_is_one(fakes, rows, calls):
    fake = fakes("sandbox")
    fake.filings[NUMBER] = rows
    with freeze_time("2027-01-04"):
        assert isinstance(answer(fake, Ask(NUMBER, FILINGS)), Found)
    assert fake.calls.total() == calls
