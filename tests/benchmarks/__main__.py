"""python -m tests.benchmarks [NAME ...]: see docs/performance.md."""

import os
import platform
import sqlite3
import sys
import tempfile
import time
from statistics import median

from tests.benchmarks import history, lookups, sizes

ALL = {
    one.__name__: one
    for one in (
        *(lookups.realistic, lookups.rate_limited, lookups.zero_latency, lookups.first_answer),
        *(lookups.small_beside_large, lookups.cached, lookups.polling, lookups.interfaces),
        *(sizes.rows, history.ledger),
    )
}


def sync_time():
    with tempfile.TemporaryFile() as file:
        times = []
        for _ in range(200):
            started = time.perf_counter()
            os.write(file.fileno(), bytes(4096))
            os.fsync(file.fileno())
            times.append(time.perf_counter() - started)
    return median(times)


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - ALL.keys():
        sys.exit(f"No benchmark is called {', '.join(unknown)}. There are: {', '.join(ALL)}")
    machine = f"{os.cpu_count()} {platform.machine()} cores, Python {platform.python_version()}"
    print(f"{machine}, SQLite {sqlite3.sqlite_version}; a disk sync takes {sync_time() * 1000:.2f} ms")
    for name in sys.argv[1:] or ALL:
        print(f"\n{name}: {ALL[name].__doc__}")
        for line in ALL[name]():
            print(f"  {line}", flush=True)
