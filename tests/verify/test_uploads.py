import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from freezegun import freeze_time

from tests.helpers import SAMPLES, balance, check, column, finish, member, run_at, upload
from tests.numbers import numbers
from verify.models import Run, Upload

A, B, C, D = numbers(4)


def test_a_preview_charges_nothing_and_starting_twice_starts_once(registry, owner):
    check(owner, [A])
    run = run_at(upload(owner, f"GSTIN,Name\n{A},a\n{B},b\n{B},b\n{C[:14]},c\n,d"))
    finish()
    page = owner.get(run.get_absolute_url())
    assert page.context["counts"] == {"Fresh": 1, "Cached": 1, "Repeated": 1, "Invalid": 1, "No GSTIN": 1}
    assert "5 rows, at most 1 credit, a few seconds" in page.text and balance(owner) == 99
    for _ in range(2):
        owner.post(f"/runs/{run.key}/start/", {"most": 1})
        finish()
    assert column(owner, run) == ["cached", "charged", "duplicate", "invalid", "blank"]
    assert (balance(owner), Upload.objects.count()) == (98, 0)


def test_correcting_the_columns_shows_a_new_preview(registry, owner):
    run = run_at(upload(owner, f"GSTIN,Other GSTIN,Levy\n{A},{C},5\n{B},{D},7"))
    assert "GSTINs under Other GSTIN are not checked" in owner.get(run.get_absolute_url()).text
    assert "holds none" in owner.post(f"/runs/{run.key}/start/", {"0-use": "on", "0-gstin": 2}, follow=True).text
    form = {"0-use": "on", "0-gstin": 1, "0-tax": [2], "0-name": "", "0-date": "99"}
    assert run_at(owner.post(f"/runs/{run.key}/start/", form)).state == "draft"
    owner.post(f"/runs/{run.key}/start/", form)
    finish()
    assert (column(owner, run, "GSTIN"), column(owner, run, "Tax")) == ([C, D], ["5", "7"])


def test_sheets_can_be_left_out_but_not_all(registry, owner):
    run = run_at(upload(owner, (SAMPLES / "gstr2b.xlsx").read_bytes()))
    page = owner.post(f"/runs/{run.key}/start/", {"2-gstin": 0, "3-gstin": 0, "4-gstin": 2}, follow=True)
    assert "Tick at least one sheet" in page.text and Run.objects.get().size == 5
    assert run_at(owner.post(f"/runs/{run.key}/start/", {"2-gstin": 0})).size == 2


def test_an_old_preview_still_costs_no_more_than_it_said(registry, settings):
    settings.SESSION_COOKIE_AGE = 10**8
    with freeze_time("2026-06-01", tick=True) as clock:
        user = member(credits=100)
        check(user, [B])
        clock.move_to(clock() + timedelta(29.9))
        run = run_at(upload(user, f"{A}\n{B}"))
        clock.move_to(clock() + timedelta(0.2))
        user.post(f"/runs/{run.key}/start/", {"most": 1})
        finish()
        assert column(user, run) == ["charged", "deferred"]


def test_only_unreadable_files_use_the_daily_budget(registry, owner, settings):
    settings.DAILY_UNREADABLE_UPLOADS = 2
    registry.unknown.add(A)
    check(owner, [A])
    assert "50,000 rows" in upload(owner, f"{A}\n" * 50_001).text
    for _ in range(2):
        run_at(upload(owner, A))
        assert "This is a PDF" in upload(owner, b"%PDF-1.7").text
    assert "pause until tomorrow" in upload(owner, A).text
    assert balance(owner) == 100


def test_a_visitor_is_asked_to_sign_up(db, client):
    assert "needs an account" in upload(client, A).text


def test_an_oversized_upload_is_refused_unread(owner):
    response = upload(owner, bytes(22 * 2**20))
    assert response.status_code == 413 and "20 MB" in response.text


@pytest.mark.parametrize("other", [{}, {"0-use": "on", "0-gstin": 0, "0-tax": 1}])
def test_starting_while_another_request_starts_or_revises(registry, owner, other):
    def send(form):
        response = owner.post(f"/runs/{run.key}/start/", form)
        connection.close()
        return response.status_code

    for _ in range(5):
        run = run_at(upload(owner, f"GSTIN,Levy\n{A},5"))
        with ThreadPoolExecutor(2) as pool:
            assert list(pool.map(send, [{}, other])) == [302, 302]
    assert Run.objects.count() == 5


def test_a_distributor_is_expected_in_a_2b_s_isd_section_and_nowhere_else(registry, owner):
    [distributor] = numbers(1)
    registry.records[distributor] = {"type": "Input Service Distributor (ISD)"}
    invoice = {"ctin": distributor, "inv": [{"inum": "A-1", "dt": "03-11-2026", "igst": 1800}]}
    share = {"ctin": distributor, "doclist": [{"doctyp": "ISDI", "docnum": "D-1", "docdt": "10-11-2026", "igst": 400}]}
    run = run_at(upload(owner, json.dumps({"data": {"docdata": {"b2b": [invoice], "isd": [share]}}})))
    owner.post(f"/runs/{run.key}/start/")
    assert column(owner, finish(run), "Verdict") == ["review", "ok"]


@pytest.mark.parametrize("kind, tax", [("ISDI", "100"), ("ISDC", "-100")])
def test_a_distributor_s_credit_note_is_negative(registry, owner, kind, tax):
    share = {"ctin": A, "doclist": [{"doctyp": kind, "docnum": "D-1", "docdt": "10-11-2026", "igst": 100}]}
    run = run_at(upload(owner, json.dumps({"data": {"docdata": {"isd": [share]}}})))
    owner.post(f"/runs/{run.key}/start/")
    assert column(owner, finish(run), "Tax") == [tax]
