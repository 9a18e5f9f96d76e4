"""Runs as version 0.1.0 stored them, opened by today's code."""

from django.core.management import call_command
from freezegun import freeze_time

from billing import ledger
from tests.helpers import check, column, finish, member, run_at, table
from tests.numbers import numbers


def test_a_run_stored_without_the_later_columns_opens_resumes_and_is_rechecked(registry, settings):
    settings.SESSION_COOKIE_AGE = 10**8
    cached, *_ = listed = numbers(3)
    with freeze_time("2026-03-10 06:00", tick=True) as clock:
        check(member("other@example.com", credits=1), [cached])
        clock.move_to("2026-03-12 06:00")
        user = member(credits=1)
        run = check(user, listed)
        before = table(user, run)
        clock.move_to("2026-03-15 06:00")
        finish(run_at(user.post(f"/runs/{run.key}/recheck/", {"gstin": listed[1]})))

        call_command("migrate", "verify", "0001", verbosity=0)
        call_command("migrate", verbosity=0)

        assert table(user, run) == before
        evidence = user.get(f"/suppliers/{cached}/").text
        assert "12 Mar 2026, 11:30" in evidence and "10 Mar 2026, 11:30" in evidence
        assert '<td class="nowrap" data-label="Your check">15 Mar' not in evidence  # that recheck was of another row
        ledger.grant(user.account, 5)
        user.post(f"/runs/{run.key}/resume/")
        assert column(user, finish(run)) == ["cached", "charged", "charged"]
        recheck = finish(run_at(user.post(f"/runs/{run.key}/recheck/", {"gstin": cached})))
        assert column(user, recheck) == ["charged", "cached", "cached"]
