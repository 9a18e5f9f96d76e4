"""A real `serve` in a new data folder, fake providers in their own process, and a client that polls as pages do."""

import heapq
import html
import multiprocessing
import random
import re
import tempfile
import time
from contextlib import contextmanager
from math import log
from statistics import median

from tests.fakes.registry import Registry
from tests.processes import Install, Visitor

CONCURRENCY, EMAIL = 32, "bench@example.com"


def latency(gstin):
    """Log-normal, median 300 ms, sigma 0.8, fixed for each GSTIN."""
    return random.Random(gstin).lognormvariate(log(0.3), 0.8)


def ideal(gstins):
    """The time of an in-order schedule that loses nothing between one call and the next."""
    slots = [0.0] * CONCURRENCY
    for gstin in gstins:
        heapq.heapreplace(slots, slots[0] + latency(gstin))
    return max(slots)


def provide(pipe, names, realistic, rate):
    fakes, environment = [Registry(name) for name in names], {}
    for fake in fakes:
        fake.latency, fake.rate, fake.window = latency if realistic else fake.latency, rate, 60
        environment |= fake.environment(rate, CONCURRENCY)
    pipe.send(environment | {"GSTEXTRACT_PROVIDERS": ",".join(names)})
    while pipe.recv():
        pipe.send((sum(fake.calls.total() for fake in fakes), sum(fake.limited for fake in fakes)))


class Site:
    def __init__(self, folder, pipe):
        self.pipe = pipe
        self.install = Install(folder, "tests.benchmarks.settings", GSTEXTRACT_API_RATE="1000000", **pipe.recv())
        self.server = self.install.serve()
        self.user = self.member(EMAIL)
        self.user.send_form("/", sample="1")  # templates are compiled on first use

    def member(self, email):
        visitor = Visitor(self.server.url).sign_up(email)
        self.install.run("grant", email, 5_000_000)
        return visitor

    def calls(self):
        """The calls that the providers have answered, and their 429s."""
        self.pipe.send(True)
        return self.pipe.recv()

    def peak_megabytes(self):
        with open(f"/proc/{self.server.pid}/status") as status:
            return int(re.search(r"VmHWM:\s*(\d+)", status.read())[1]) // 1024


@contextmanager
def site(names=("gstinapi_in",), realistic=True, rate=0):
    ours, theirs = multiprocessing.Pipe()
    providers = multiprocessing.Process(target=provide, args=[theirs, names, realistic, rate], daemon=True)
    providers.start()
    with tempfile.TemporaryDirectory() as folder:
        started = Site(folder, ours)
        try:
            yield started
        finally:
            started.install.stop()
            providers.kill()


def follow(visitor, page, until=lambda: False):
    """Polls when and where the page says to, until it says no more. Returns the number of polls."""
    polls = 0
    while not until() and (poll := re.search(r'id="poll" hx-get="([^"]+)" hx-trigger="load delay:(\d+)', page.text)):
        time.sleep(int(poll[2]) / 1000)
        page, polls = visitor.get(html.unescape(poll[1]), headers={"HX-Request": "true"}), polls + 1
        page.raise_for_status()
    assert until() or ("Finished" in page.text and "not done" not in page.text), page.text
    return polls


def paste(visitor, gstins):
    return visitor.send_form("/", gstins="\n".join(gstins))


def timed(action, *arguments, **options):
    started = time.perf_counter()
    result = action(*arguments, **options)
    assert getattr(result, "ok", True), result
    return time.perf_counter() - started


def typical(action, *arguments, times=15, **options):
    return median(timed(action, *arguments, **options) for _ in range(times))


def by_page(visitor, gstins):
    return timed(lambda: follow(visitor, paste(visitor, gstins)))


def by_baseline(visitor, gstins):
    def check():
        for start in range(0, len(gstins), 50):
            page = visitor.send_form("/baseline/", gstins="\n".join(gstins[start : start + 50]))
            assert page.text.count(">Active<") == len(gstins[start : start + 50])

    return timed(check)
