"""How fast numbers are answered. Each side gets the same numbers, in an installation of its own."""

import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median
from threading import Event

from playwright.sync_api import sync_playwright

from tests.benchmarks.rig import EMAIL, by_baseline, by_page, follow, ideal, paste, site, timed
from tests.browser.steps import QUIET
from tests.numbers import numbers
from tests.processes import Visitor


def both(gstins, **options):
    times = []
    for way in (by_page, by_baseline):
        with site(**options) as one:
            times.append(way(one.user, gstins))
    return times


def realistic():
    """three lists of 2,000 fresh numbers, realistic latency, no rate limit"""
    for start in (0, 2000, 4000):
        (ours, usual), limit = both(numbers(2000, start)), ideal(numbers(2000, start))
        yield f"{ours:.1f} s; baseline {usual:.1f} s ({usual / ours:.2f}x); limit {limit:.1f} s ({ours / limit:.3f}x)"


def rate_limited():
    """2,000 fresh numbers at 1,200 calls a minute, from one provider and from three"""
    times = []
    for names in (["gstinapi_in"], ["gstinapi_in", "sandbox", "gstinapi_com"]):
        with site(names, rate=1200) as one:
            times.append(by_page(one.user, numbers(2000)))
            limit, (calls, limited) = 2000 / 20 / len(names), one.calls()
        yield f"{times[-1]:.1f} s; limit {limit:.1f} s ({times[-1] / limit:.3f}x); {limited} 429s in {calls} calls"
    yield f"three against one: {times[0] / times[1]:.2f}x"


def zero_latency():
    """10,000 fresh numbers from a provider that answers at once"""
    ours, usual = both(numbers(10_000), realistic=False)
    yield f"{10_000 / ours:.0f} rows a second; baseline {10_000 / usual:.0f} ({usual / ours:.2f}x)"


WATCH = """new MutationObserver(() => {
  if (!window.answered && document.querySelector("td.registry strong")) window.answered = Date.now();
}).observe(document, {childList: true, subtree: true})"""
SEND = """action => {
  sessionStorage.sent = Date.now();
  Object.assign(document.querySelector("form.paste"), {action}).submit();
}"""


def first_answer():
    """from sending 50 numbers to the first fresh answer in Chromium, median of 15 lists"""
    times = []
    for action in ("/", "/baseline/"):
        with site() as one, sync_playwright() as playwright:
            context = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET).new_context()
            context.add_cookies(
                [{"name": name, "value": value, "url": one.server.url} for name, value in one.user.cookies.items()]
            )
            context.add_init_script(WATCH)
            page, waits = context.new_page(), []
            for start in range(0, 750, 50):
                page.goto(one.server.url)
                page.fill("#gstins", "\n".join(numbers(50, start)))
                page.wait_for_timeout(600)
                with page.expect_navigation():
                    page.evaluate(SEND, action)
                page.wait_for_timeout(1000)  # asking the page for anything sooner would slow it
                page.wait_for_selector("td.registry strong")
                waits.append(page.evaluate("(window.answered - sessionStorage.sent) / 1000"))
                page.wait_for_selector("#cancel button", state="detached")
            times.append(median(waits))
    yield f"{times[0]:.2f} s; baseline {times[1]:.2f} s ({times[1] / times[0]:.1f}x)"


def small_beside_large():
    """ten 10-row pastes, on an idle server and beside another user's 20,000-row run"""
    totals = []
    for busy in (False, True):
        with site() as one:
            if busy:
                paste(one.member("large@example.com"), numbers(20_000, 1000))
            totals.append(sum(by_page(one.user, numbers(10, start)) for start in range(0, 100, 10)) / 10)
    yield f"idle {totals[0]:.2f} s; busy {totals[1]:.2f} s ({totals[1] / totals[0]:.2f}x)"


def cached():
    """5,000 cached rows, from submit to the finished page, median of 5"""
    with site(realistic=False) as one:
        by_page(one.member("first@example.com"), gstins := numbers(5000))
        ours, usual = (median(way(one.user, gstins) for _ in range(5)) for way in (by_page, by_baseline))
    yield f"{ours:.2f} s; a query per row {usual:.2f} s ({usual / ours:.1f}x)"


def polling():
    """lookups a second over 20 s, with 100 live runs: unwatched, then each polled by a client as a page would"""

    def rate():
        before = one.calls()[0]
        time.sleep(20)
        return (one.calls()[0] - before) / 20

    with site() as one, ThreadPoolExecutor(100) as pool:
        pages, over = [paste(one.user, numbers(300, start)) for start in range(0, 30_000, 300)], Event()
        unwatched, browsers = rate(), [Visitor(one.server.url) for _ in pages]
        for browser in browsers:
            browser.cookies.update(one.user.cookies)
        watching = [
            pool.submit(follow, browser, page, over.is_set) for browser, page in zip(browsers, pages, strict=True)
        ]
        watched = rate()
        over.set()
        errors = sum(bool(future.exception()) for future in watching)
        polls = sum(future.result() for future in watching if not future.exception())
    yield f"{unwatched:.1f}; watched {watched:.1f} ({watched / unwatched:.0%}); {polls} polls, {errors} errors"


def interfaces():
    """other lists through each interface, fresh at realistic latency, then again from the cache"""

    def by_api(gstins):
        for start in range(0, len(gstins), 200):
            body = {"requests": [{"gstin": gstin} for gstin in gstins[start : start + 200]]}
            assert one.user.post("/api/v1/gstin/batch", json=body, headers=key).json()["rateLimited"] == 0

    ways = {
        "page": lambda gstins: follow(one.user, paste(one.user, gstins)),
        "API": by_api,
        "command line": lambda gstins: one.install.run("verify", "-", "--user", EMAIL, input="\n".join(gstins)),
    }
    for name, way in ways.items():
        with site() as one:
            key, said = {"x-api-key": one.install.run("apikey", EMAIL).stdout.strip()}, []
            for gstins in (numbers(7, 40_000), numbers(1100, 50_000)):
                fresh, again = timed(way, gstins), timed(way, gstins)
                size = 200 if name == "API" else len(gstins)  # this client waits for each request
                limit = sum(ideal(gstins[start : start + size]) for start in range(0, len(gstins), size))
                said.append(f"{len(gstins)} rows {fresh:.2f} s (limit {limit:.2f} s), cached {again:.2f} s")
        yield f"{name}: {'; '.join(said)}"
