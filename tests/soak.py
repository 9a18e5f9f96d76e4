"""Twenty users with overlapping lists, a flaky provider, and SIGKILL for servers and workers.

    python -m tests.soak [--kills 100] [--servers 1] [--workers 1] [--database URL] [--cache URL]

`--database` must name an empty database. With one, processes are also frozen with SIGSTOP.
"""

import argparse
import csv
import io
import random
import signal
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Event, Timer

import requests

from tests.fakes.registry import Registry
from tests.numbers import numbers
from tests.processes import Install, Visitor, free_port, wait_until

USERS = 20
CREDITS = [40 if user % 5 == 0 else 100_000 for user in range(USERS)]  # some run out
GRANT = f"""
from billing import ledger
from gstextract.accounts.models import User
for user, credits in enumerate({CREDITS}):
    ledger.grant(ledger.account_of(User.objects.get(email=f"{{user}}@example.com")), credits)
"""
LEFT_OVER = """
from billing.models import Hold
from verify.models import Run
print(Run.objects.exclude(state="done").count(), Hold.objects.filter(state="open").count(), Run.objects.count())
"""


def flaky_provider(chance):
    fake = Registry()
    fake.latency = lambda gstin: chance.uniform(0.02, 0.3)
    fake.fault = lambda gstin: chance.choices([None, "500", "html", "other", "429"], [930, 40, 14, 14, 2])[0]
    fake.unknown.update(numbers(20_000)[::17])
    return fake


def use(visitor, user, urls, over):
    """Submits, cancels and resumes until the killing is over. A form whose reply was lost is sent again."""
    chance, paths, started = random.Random(user), [], time.monotonic()
    while not over.is_set():
        window = numbers(300, int((time.monotonic() - started) * 40))
        form, path = {"gstins": "\n".join(chance.sample(window, 20)), "submission": f"{len(paths)}"}, None
        while not path:
            visitor.url = chance.choice(urls)
            with suppress(requests.RequestException):
                path = visitor.send_form("/", allow_redirects=False, **form).headers.get("Location")
            time.sleep(0.3)
        paths.append(path)
        with suppress(requests.RequestException):
            visitor.send_form(chance.choice(paths) + chance.choice(["cancel/", "resume/"]), allow_redirects=False)
        over.wait(chance.uniform(3, 9))
    return paths


def torment(install, commands, processes, options, chance):
    for _ in range(options.kills):
        time.sleep(chance.uniform(0.5, 3))
        victim = chance.randrange(len(processes))
        assert processes[victim].poll() is None, processes[victim].output()
        processes[victim].kill()
        processes[victim].wait()
        processes[victim] = install.start(*commands[victim])
        if options.database and chance.random() < 0.2:
            frozen = chance.choice(processes[options.servers :])
            frozen.send_signal(signal.SIGSTOP)
            Timer(chance.uniform(3, 14), frozen.send_signal, [signal.SIGCONT]).start()


def check(install, fake, visitors, paths):
    def left_over():
        return [int(word) for word in install.run("shell", "-v0", "-c", LEFT_OVER).stdout.split()]

    wait_until(lambda: left_over()[:2] == [0, 0], 240, 2)
    assert left_over()[2] == sum(map(len, paths)), "a form that was sent again made a second run"
    install.run("audit")
    charged, outcomes = Counter(), Counter()
    for visitor, credits, own in zip(visitors, CREDITS, paths, strict=True):
        exports = (visitor.get(f"{path}export.csv").content.decode("utf-8-sig") for path in own)
        rows = [row for text in exports for row in csv.DictReader(io.StringIO(text))]
        paid = [row for row in rows if row["Credits"] == "1"]
        assert all(row["GSTIN"][2:12] in row["Legal name"] for row in paid), "a charge has no record"
        assert all((row["GSTIN"] in fake.unknown) for row in rows if row["Outcome"] == "not_found")
        statement = visitor.get("/dashboard/statement.csv").text.split()
        assert int(statement[-1].split(",")[-1]) == credits - len(paid), "the statement differs from the rows"
        charged.update(row["GSTIN"] for row in paid)
        outcomes.update(row["Outcome"] for row in rows)
    assert max(charged.values()) == 1, "a number was charged twice"
    assert "pending" not in outcomes
    print(f"Clean: {sum(map(len, paths))} runs, {fake.calls.total()} calls, rows {dict(outcomes)}")


def soak(options, folder):
    chance = random.Random(options.seed)
    fake, over = flaky_provider(chance), Event()
    environment = {"DATABASE_URL": options.database, "CACHE_URL": options.cache, "TEST_LEASE_SECONDS": "3"}
    environment |= {"GSTEXTRACT_WELCOME_CREDITS": "0", "TEST_RATE_WINDOW": "20"}
    install = Install(folder, **fake.environment(concurrency=24), **environment)
    ports = [free_port() for _ in range(options.servers)]
    urls = [f"http://127.0.0.1:{port}" for port in ports]
    commands = [("serve", "--port", port) for port in ports] + [("work",)] * options.workers
    try:
        processes = [install.serve(port) for port in ports] + [install.start("work") for _ in range(options.workers)]
        visitors = [Visitor(urls[0]).sign_up(f"{user}@example.com") for user in range(USERS)]
        install.run("shell", "-c", GRANT)
        with ThreadPoolExecutor(USERS) as pool:
            users = [pool.submit(use, visitor, user, urls, over) for user, visitor in enumerate(visitors)]
            try:
                torment(install, commands, processes, options, chance)
            finally:
                over.set()
        check(install, fake, visitors, [user.result() for user in users])
        logs = "".join(process.output() for process in install.processes)
        assert "A turn failed" not in logs and "deadlock" not in logs, logs[-5000:]
    finally:
        install.stop()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {"kills": 100, "servers": 1, "workers": 1, "seed": 1, "database": "", "cache": ""}.items():
        parser.add_argument(f"--{name}", type=type(default), default=default)
    with tempfile.TemporaryDirectory() as temporary:
        soak(parser.parse_args(), temporary)
