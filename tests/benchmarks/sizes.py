import re

from tests.benchmarks.rig import follow, site, timed, typical
from tests.registers import register, workbook


def measure(size):
    content = workbook(register(size, suppliers=size // 5, wide=True))
    with site(realistic=False) as one:
        user, replies = one.user, []
        files = {"file": ("register.xlsx", content)}
        times = {"upload": timed(lambda: replies.append(user.send_form("/", files=files, allow_redirects=False)))}
        url = replies[0].headers["Location"]
        times["preview"] = typical(user.get, url)
        times["check"] = timed(lambda: follow(user, user.send_form(f"{url}start/")))
        assert re.search(rf"Finished: {size // 1000},000 rows", user.get(url).text)
        times["page"] = typical(user.get, url)
        times["last page"] = typical(user.get, f"{url}?page=9999")
        times["poll"] = typical(user.get, f"{url}?pending=1,2,3,4,5", headers={"HX-Request": "true"})
        times["filter"] = typical(user.get, f"{url}?show=duplicate&page=3")
        times["search"] = typical(user.get, f"{url}?q=0042a")
        times["CSV"] = timed(user.get, f"{url}export.csv")
        times["working paper"] = timed(user.get, f"{url}export.xlsx")
        return times, one.peak_megabytes()


def rows():
    """a 16-column .xlsx register of 50,000 rows against one of 5,000, with five invoices to a supplier"""
    (small, _), (large, peak) = measure(5000), measure(50_000)
    for step in small:
        yield f"{step}: {small[step]:.3f} s; {large[step]:.3f} s ({large[step] / small[step]:.1f}x)"
    yield f"the server's peak memory: {peak} MB"
