import itertools
from statistics import median

from tests.benchmarks.rig import paste, site, timed
from tests.numbers import numbers

LISTS = ("accounts/user", "billing/lot", "billing/entry", "billing/hold", "verify/run", "verify/snapshot")
PAGES = ["/dashboard/", "/dashboard/statement/", "/dashboard/runs/", *(f"/admin/{name}/" for name in LISTS)]
PAGES += ["/admin/billing/entry/?q=bench@example.com", f"/admin/verify/snapshot/?q={numbers(1, 500)[0]}"]


def fill(entries, runs):
    """Runs inside the installation: one user's last two years."""
    from datetime import timedelta

    from django.db import transaction
    from django.utils import timezone
    from freezegun import freeze_time

    from billing import holds, lines, sql
    from billing.payers import Credits
    from gstextract.accounts.models import User
    from verify.engine.snapshots import Fresh, store
    from verify.models import Run
    from verify.registry.answers import Found

    User.objects.update(is_staff=True, is_superuser=True)
    user, size = User.objects.get(), entries // runs
    now = timezone.now()
    for group in sql.chunks(range(runs), 50):
        with transaction.atomic(), freeze_time(now) as clock:
            for n in group:
                then = now - timedelta(730 * (1 - n / runs))
                clock.move_to(then)
                about = {"size": size, "credits": size, "tally": {"charged": size, "ok": size}, "created_at": then}
                run = Run.objects.create(
                    user=user, account=user.account, origin="paste", state="done", title="List", **about
                )
                holds.spend(dict.fromkeys(Credits(user.account.pk).reserve(size, run.key), run.ledger_label))
                lines.close_for(user.account.pk, run.key)
                record = Found({}, "FIRM", status="Active", checked_at=then)
                store([Fresh(gstin, "registration", "gstinapi_in", record) for gstin in numbers(size, n * size)])


def ledger():
    """pages with 1,000,000 ledger entries and snapshots (10,000 runs) against 1,000 (100 runs), all one user's"""
    with site(realistic=False) as small, site(realistic=False) as large:
        for one, sizes in ((small, (1000, 100)), (large, (1_000_000, 10_000))):
            one.install.run("shell", "-c", f"from tests.benchmarks.history import fill; fill{sizes}")
        starts = itertools.count(2_000_000, 50)
        actions = {page: lambda user, page=page: user.get(page) for page in PAGES}
        actions["a new run of 50"] = lambda user: paste(user, numbers(50, next(starts)))
        for name, action in actions.items():
            pairs = [[timed(action, one.user) for one in (small, large)] for _ in range(15)]
            few, many = map(median, zip(*pairs, strict=True))
            yield f"{name}: {few * 1000:.0f} ms; {many * 1000:.0f} ms ({many / few:.2f}x)"
