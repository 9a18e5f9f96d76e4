"""What a spreadsheet program shows of the working paper, which is not always what its cells hold."""

import os
import re
import shutil
import subprocess

import pytest

from tests.helpers import download, finish, run_at, upload
from tests.numbers import numbers
from tests.registers import delimited

A, B, C = numbers(3)
AMOUNTS = {
    "-345.67": "-345.67",
    "0.5": "0.50",
    "99999.99": "99,999.99",
    "100000": "1,00,000.00",
    "-118000": "-1,18,000.00",
    "12345678.9": "1,23,45,678.90",
    "-12345678.9": "-1,23,45,678.90",
    "-98765432109": "-98,76,54,32,109.00",
}


@pytest.fixture
def printed(tmp_path):
    """Prints a run's paper with LibreOffice, and gives the text on its pages."""
    if not (shutil.which("soffice") and shutil.which("pdftotext")):
        give_up = pytest.fail if os.environ.get("TEST_REQUIRE_LIBREOFFICE") else pytest.skip
        give_up("There is no soffice or no pdftotext on PATH.")

    def print_paper(client, run):
        paper = tmp_path / "paper.xlsx"
        paper.write_bytes(download(client, f"/runs/{run.key}/export.xlsx"))
        profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
        convert = ["soffice", profile, "--headless", "--convert-to", "pdf", "--outdir", tmp_path, paper]
        subprocess.run(convert, check=True, capture_output=True, timeout=300)
        return subprocess.check_output(["pdftotext", "-raw", paper.with_suffix(".pdf"), "-"], encoding="utf-8")

    return print_paper


def run_of(client, rows):
    run = run_at(upload(client, delimited(rows)))
    client.post(f"/runs/{run.key}/start/")
    return finish(run)


def test_amounts_and_dates_are_shown_as_india_writes_them(registry, owner, printed):
    registry.unknown.add(A)
    rows = [[A, "0042", "3/11/26", typed] for typed in AMOUNTS]
    words = printed(owner, run_of(owner, [["GSTIN", "Invoice No", "Invoice Date", "IGST"], *rows])).split()
    # Among the exceptions, in the user's own column, and in ours beside it.
    assert {shown: words.count(shown) for shown in AMOUNTS.values()} == dict.fromkeys(AMOUNTS.values(), 3)
    assert words.count("03-11-2026") == words.count("0042") == 2 * len(AMOUNTS)
    assert not [word for word in words if "##" in word]


def test_all_of_a_long_reason_is_shown(registry, owner, printed):
    run = run_of(owner, [["GSTIN", "Name"], [A, "a"], [B, "b"], [C, "c"]])
    fillers = ["was cancelled in", "MAHAMMAWALA WORKWEAR", "27ZZXCA0000A1Z7 ₹1,18,000.00"]
    for position, filler in enumerate(fillers, 1):
        reason = " ".join(f"{filler} mark{position}x{n}" for n in range(500 // (len(filler) + 8)))
        run.rows.filter(position=position).update(verdict=0, reasons=reason)
    marks = re.findall(r"mark\w+", " ".join(run.rows.values_list("reasons", flat=True)))
    # Among the exceptions, and on the sheet of every row.
    assert sorted(re.findall(r"mark\w+", printed(owner, run))) == sorted(marks * 2)
