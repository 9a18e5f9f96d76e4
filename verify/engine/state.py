"""The rows that a dispatcher reads at the start of every turn, without the cost of building ORM queries."""

import json

from billing import sql
from verify.models import Provider, Run

UNUSED = {"submission", "title", "parent_id", "user_id", "visitor", "own_gstin", "sheets", "finished_at"}
UNUSED |= {"mail_due", "mail_at", "mailed", "retries_left"}
RUN = [field.attname for field in Run._meta.concrete_fields if field.attname not in UNUSED]
PROVIDER = [field.attname for field in Provider._meta.concrete_fields]


def running_runs() -> dict[int, Run]:
    runs = {}
    for values in sql.fetch(f"SELECT {', '.join(RUN)} FROM verify_run WHERE state = 'running'"):
        run = runs[values[0]] = Run.from_db("default", RUN, values)
        run.tally, run.started_at = json.loads(run.tally), sql.aware(run.started_at)
        run.deadline = run.deadline and sql.aware(run.deadline)
    return runs


def providers() -> dict[str, Provider]:
    stored = {
        values[0]: Provider.from_db("default", PROVIDER, values)
        for values in sql.fetch(f"SELECT {', '.join(PROVIDER)} FROM verify_provider")
    }
    for provider in stored.values():
        provider.sent, provider.balance = json.loads(provider.sent), json.loads(provider.balance)
    return stored


def save_provider(provider: Provider, before: dict[str, object] | None) -> None:
    if before is None:
        provider.save()
    elif changed := {name: value for name in PROVIDER if (value := getattr(provider, name)) != before[name]}:
        values = [json.dumps(value) if isinstance(value, list | dict) else value for value in changed.values()]
        columns = ", ".join(f"{name} = %s" for name in changed)
        sql.change(f"UPDATE verify_provider SET {columns} WHERE name = %s", *values, provider.name)
