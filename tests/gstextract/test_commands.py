"""The commands, as real processes."""

import csv
import io
import re
import shutil
import signal
import sqlite3
from contextlib import closing

import openpyxl
import pytest

from tests.fakes.registry import KEY
from tests.helpers import SAMPLES
from tests.numbers import numbers
from tests.processes import ROOT, Install, Visitor, wait_until

PUBLIC = {
    "GSTEXTRACT_SITE_URL": "https://gst.example.com",
    "EMAIL_URL": "smtp://127.0.0.1:9",
    "GSTEXTRACT_TRUSTED_PROXIES": "1",
}


def outcomes(done):
    return [row["Outcome"] for row in csv.DictReader(io.StringIO(done.stdout.lstrip("\ufeff")))]


def test_grant_verify_and_audit_in_a_new_data_folder(install, fakes, tmp_path):
    install.environment |= fakes().environment()
    assert "--create" in install.run("grant", "a@example.com", 5, check=False).stderr
    install.run("grant", "A@example.com", 5, "--create")
    done = install.run("verify", SAMPLES / "gstr2b.xlsx", "--user", "a@example.com", "--xlsx", tmp_path / "paper.xlsx")
    assert (
        outcomes(done) == ["charged", "duplicate", "charged", "charged", "charged"] and "4 credits used" in done.stderr
    )
    assert "B2BA" in openpyxl.load_workbook(tmp_path / "paper.xlsx").sheetnames
    done = install.run("verify", "-", "--user", "a@example.com", input="\n".join(numbers(2)))
    assert outcomes(done) == ["charged", "deferred"] and "no credits were left" in done.stderr
    assert "pass" in install.run("audit").stdout
    refused = install.run("verify", SAMPLES / "tally_default.xlsx", "--user", "a@example.com", check=False)
    assert (refused.returncode, refused.stdout) == (1, "") and "Columnar" in refused.stderr


@pytest.mark.parametrize("misplaced", ["backup.sqlite3", "gstextract.sqlite3"])
def test_audit_gives_no_all_clear_to_a_database_that_was_not_there(install, misplaced):
    install.folder.mkdir()
    (install.folder / misplaced).touch()  # the wrong name, or a copy that wrote nothing
    first = install.run("audit").stdout
    assert "There was no database" in first
    assert "Nothing was checked: 0 accounts and 0 ledger entries." in first
    assert "intact" not in first
    assert "pass" not in first

    again = install.run("audit").stdout  # as after `serve` has made an empty one
    assert "Checked 0 accounts and 0 ledger entries." in again
    assert "The database has no accounts" in again
    assert "pass" not in again

    install.run("grant", "a@example.com", 5, "--create")
    assert re.search(r"Checked 1 account and 1 ledger entry.\nAll \d+ checks pass", install.run("audit").stdout)


def test_interrupting_verify_keeps_what_was_paid_for(install, fakes, tmp_path):
    install.environment |= (fake := fakes()).environment()
    fake.latency = lambda gstin: 1
    install.run("grant", "a@example.com", 500, "--create")
    (tmp_path / "list.txt").write_text("\n".join(numbers(400)))
    process = install.start("verify", tmp_path / "list.txt", "--user", "a@example.com")
    wait_until(lambda: fake.calls)
    process.send_signal(signal.SIGINT)
    assert process.wait(30) == 130
    assert process.output().count(",charged,") == fake.calls.total() < 400


def test_providers_tests_each_key_and_prints_none(install, fakes):
    environment = fakes().environment() | fakes("sandbox").environment()
    environment |= {"GSTEXTRACT_PROVIDERS": "gstinapi_in,sandbox", "SANDBOX_SECRET": "wrong"}
    done = install.run("providers", check=False, **environment)
    assert re.search("passed +gstinapi_in, known number: 00AAAAA0000A1ZT .* a test number", done.stdout)
    assert re.search("FAILED +sandbox, known number: .* refuses our key", done.stdout)
    assert done.returncode == 1 and KEY not in done.stdout + done.stderr


def test_the_defaults_are_safe_and_logs_hold_no_keys(install, fakes):
    fake = fakes()
    fake.fault = lambda gstin: "401"
    server = install.serve(**fake.environment())
    visitor = Visitor(server.url)
    assert server.url.startswith("http://127.0.0.1:") and "URLconf" not in visitor.get("/nothing").text
    assert visitor.get("/", headers={"Host": "elsewhere.example"}).status_code == 400
    assert (install.folder / "secret_key").stat().st_mode & 0o077 == install.folder.stat().st_mode & 0o077 == 0
    visitor.send_form("/", gstins=numbers(1)[0])
    wait_until(lambda: "refuses our key" in server.output())
    assert KEY not in server.output()


@pytest.mark.parametrize("hops, left", [("0", ["7", "7"]), ("1", ["7", "10"])])
def test_forwarding_headers_through_the_real_server(install, fakes, hops, left):
    visitor = Visitor(install.serve(GSTEXTRACT_TRUSTED_PROXIES=hops, **fakes().environment()).url)
    visitor.headers["X-Forwarded-For"] = "192.0.2.1"
    url = visitor.send_form("/", gstins="\n".join(numbers(3))).url
    wait_until(lambda: "Finished" in visitor.get(url).text)
    pages = [visitor.get("/", headers={"X-Forwarded-For": sent}) for sent in ("203.0.113.9, 192.0.2.1", "192.0.2.2")]
    assert [re.search(r"(\d+) free lookups left", page.text)[1] for page in pages] == left


@pytest.mark.parametrize(
    "changed, named",
    [
        ({"GSTEXTRACT_SITE_URL": ""}, "GSTEXTRACT_SITE_URL"),
        ({"GSTEXTRACT_SITE_URL": "http://gst.example.com"}, "https://"),
        ({"EMAIL_URL": ""}, "EMAIL_URL"),
        ({"GSTEXTRACT_TRUSTED_PROXIES": ""}, "GSTEXTRACT_TRUSTED_PROXIES"),
        ({"GSTEXTRACT_DEBUG": "1"}, "GSTEXTRACT_DEBUG"),
    ],
)
def test_an_unsafe_set_up_is_refused_by_name(install, changed, named):
    done = install.run("serve", "--host", "127.0.0.2", "--port", 0, check=False, **PUBLIC | changed)
    assert done.returncode == 1 and named in done.stderr and "Traceback" not in done.stderr


def test_a_public_site_passes_the_deploy_check_and_works_behind_a_proxy(install):
    assert "no issues" in install.run("check", "--deploy", "--fail-level", "WARNING", **PUBLIC).stdout
    visitor, host = Visitor(install.serve(**PUBLIC).url), {"Host": "gst.example.com"}
    assert visitor.get("/", headers=host, allow_redirects=False).headers["Location"] == "https://gst.example.com/"
    page = visitor.get("/", headers=host | {"X-Forwarded-Proto": "https"}, allow_redirects=False)
    assert page.status_code == 200 and "Secure" in page.headers["Set-Cookie"]


def test_a_backup_taken_while_serving_restores(install, fakes, tmp_path):
    fake = fakes()
    fake.latency = lambda gstin: 0.1
    visitor = Visitor(install.serve(**fake.environment()).url).sign_up("a@example.com")
    install.run("grant", "a@example.com", 1000)
    path = visitor.send_form("/", gstins="\n".join(numbers(300))).url.removeprefix(visitor.url)
    install.run("backup", tmp_path / "copy.sqlite3")
    assert "exists already" in install.run("backup", tmp_path / "copy.sqlite3", check=False).stderr
    install.stop()

    (folder := tmp_path / "restored").mkdir()
    shutil.copy(tmp_path / "copy.sqlite3", folder / "gstextract.sqlite3")
    shutil.copy(install.folder / "secret_key", folder)
    restored, fake.latency = Install(folder, **fake.environment()), lambda gstin: 0
    try:
        visitor.url = restored.serve().url
        wait_until(lambda: "Finished" in visitor.get(path).text, every=0.2)
        assert "725 credits" in visitor.get("/").text and "pass" in restored.run("audit").stdout
    finally:
        restored.stop()


def test_serve_backs_up_before_it_migrates(install):
    install.run("grant", "a@example.com", 5, "--create")
    assert not list(install.folder.glob("before-migration-*"))
    install.run("migrate", "sessions", "zero")
    assert Visitor(install.serve().url).sign_up("b@example.com")
    [copy] = install.folder.glob("before-migration-*")
    with closing(sqlite3.connect(copy)) as old:
        assert old.execute("SELECT email FROM accounts_user").fetchall() == [("a@example.com",)]


def test_the_docs_name_every_command_and_setting():
    docs = "".join(path.read_text() for path in (ROOT / "docs").glob("*.md"))
    commands = [f"`{path.stem}" for path in (ROOT / "gstextract/management/commands").glob("[a-z]*.py")]
    settings = re.findall(r'env\.\w+\("(\w+)"', (ROOT / "gstextract/settings.py").read_text())
    assert len(settings) > 10 and [name for name in commands + settings if name not in docs] == []
