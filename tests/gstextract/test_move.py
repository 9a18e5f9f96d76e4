"""The move from SQLite to PostgreSQL, by the commands in docs/operations.md."""

import re

import pytest
from django.db import connection

from tests.helpers import database_url
from tests.numbers import numbers
from tests.processes import ROOT, Visitor, wait_until


@pytest.mark.skipif(connection.vendor != "postgresql", reason="It needs TEST_DATABASE_URL to name a PostgreSQL.")
def test_everything_survives_the_move(install, fakes, transactional_db, tmp_path):
    install.environment |= fakes().environment()
    visitor = Visitor(install.serve().url).sign_up("a@example.com")
    path = visitor.send_form("/", gstins="\n".join(numbers(30))).url.removeprefix(visitor.url)
    wait_until(lambda: "Finished" in visitor.get(path).text)
    visitor.send_form(f"{path}watch/", name="चाय")
    draft = visitor.send_form("/", files={"file": ("a.csv", numbers(1, 99)[0])}).url.removeprefix(visitor.url)
    pages = [f"{path}export.csv", "/dashboard/statement.csv"]
    before = [visitor.get(page).content for page in pages]
    install.stop()

    steps = (ROOT / "docs/operations.md").read_text().partition("## Moving to PostgreSQL")[2].split("```")[1]
    for line in steps.strip().splitlines()[2:]:
        if line.startswith("export DATABASE_URL"):
            install.environment["DATABASE_URL"] = database_url()
        else:
            install.run(*re.sub(r"data\.jsonl", str(tmp_path / "data.jsonl"), line).split()[1:])

    visitor.url = install.serve().url
    assert [visitor.get(page).content for page in pages] == before
    assert "चाय" in visitor.get("/watchlists/").text
    install.run("grant", "a@example.com", 6)
    visitor.send_form(f"{path}resume/")
    visitor.send_form(f"{draft}start/")
    wait_until(lambda: "30 credits used" in visitor.get(path).text and "1 credit used" in visitor.get(draft).text)
    install.run("audit")
