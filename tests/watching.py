from datetime import datetime

from tests.helpers import finish
from verify.models import Run, Watchlist
from verify.watch import schedule
from verify.watch.mail import send_due

MONTHLY = {"schedule": "monthly", "weekday": 0, "month_day": 25, "credit_cap": 50, "emails": "on"}


def watch(user, run, **settings):
    url = user.post(f"/runs/{run.key}/watch/", {"name": "Client"})["Location"]
    assert user.post(url, {"name": "Client", **MONTHLY, **settings}).status_code == 302
    return Watchlist.objects.get()


def night(clock, day):
    clock.move_to(datetime.fromisoformat(f"{day} 02:01+05:30"))
    for _ in range(2):
        schedule.start_due()
        finish()
        send_due()
    return Run.objects.latest("pk")
