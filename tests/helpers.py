import csv
import io

from django.db import connection
from django.test import Client

from billing import ledger
from billing.payers import Credits
from gstextract.accounts.models import User
from tests.processes import ROOT, wait_until
from verify.engine import audit
from verify.engine.dispatcher import Dispatcher
from verify.models import Run

SAMPLES = ROOT / "tests" / "samples"
PASSWORD = "a long made-up phrase"
HTMX = {"HX-Request": "true"}


def member(email="owner@example.com", credits=0, **fields):
    """A signed-in client, with its `user`."""
    client = Client()
    client.user = User.objects.create_user(email, PASSWORD, **fields)
    client.account = ledger.account_of(client.user)
    client.force_login(client.user)
    if credits:
        ledger.grant(client.account, credits)
    return client


def balance(client):
    return Credits(client.account.pk).available()


def run_at(response):
    assert response.status_code == 302, response.content.decode()
    return Run.objects.get(key=response["Location"].split("/")[2])


def paste(client, gstins, **fields):
    return run_at(client.post("/", {"gstins": "\n".join(gstins), **fields}))


def upload(client, content, name="register.csv", **fields):
    file = io.BytesIO(content if isinstance(content, bytes) else content.encode())
    file.name = name
    return client.post("/", {"file": file, **fields})


def wait_for_runs(seconds=60):
    wait_until(lambda: not Run.objects.filter(state=Run.State.RUNNING).exists(), seconds)
    assert audit.mismatches() == {}


def finish(*runs):
    with Dispatcher():
        wait_for_runs()
    for run in runs:
        run.refresh_from_db()
    return runs[0] if runs else None


def check(client, gstins, **fields):
    return finish(paste(client, gstins, **fields))


def download(client, path):
    response = client.get(path)
    assert response.status_code == 200
    return b"".join(response.streaming_content)


def table(client, run):
    return list(csv.DictReader(io.StringIO(download(client, f"/runs/{run.key}/export.csv").decode("utf-8-sig"))))


def column(client, run, name="Outcome"):
    return [row[name] for row in table(client, run)]


def database_url():
    about = connection.settings_dict
    if connection.vendor == "sqlite":
        return f"sqlite:///{about['NAME']}"
    return "postgres://{USER}:{PASSWORD}@{HOST}:{PORT}/{NAME}".format(**about)
