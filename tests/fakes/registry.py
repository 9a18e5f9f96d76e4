"""A registry provider that speaks all four wire formats, and counts its calls for each GSTIN."""

import time
from collections import Counter, defaultdict, deque
from datetime import UTC, date, datetime
from urllib.parse import parse_qs, urlsplit

from tests.fakes.server import Fake
from verify.dates import financial_year
from verify.registry.adapter import Config

KEY, SECRET = "made-up-key", "made-up-secret"
FAULTS = {
    "500": (500, {"error": "down"}),
    "html": (200, "<html>Welcome to the hotel's wifi</html>"),
    "404": (404, "<html>No such page</html>"),
    "redirect": (302, "", {"Location": "/elsewhere"}),
    "huge": (200, " " * 5_000_000),
    "401": (401, {"error": "bad key"}),
    "402": (402, {"error": "no credit"}),
    "429": (429, {"error": "slow down"}, {"Retry-After": "1"}),
}


class Registry(Fake):
    def __init__(self, name="gstinapi_in"):
        self.name = name
        self.latency = lambda gstin: 0
        self.rate, self.window, self.recent, self.limited = 0, 3.0, deque(), 0
        self.unknown, self.unsupported = set(), set()
        self.records = defaultdict(dict)  # what differs from an ordinary active business
        self.filings, self.quarterly = defaultdict(list), set()  # (form, MMYYYY, date filed)
        self.fault = lambda gstin: None  # a key of FAULTS, "timeout", "other" or "nameless"
        self.calls, self.order, self.chunks = Counter(), [], []
        self.balance, self.token, self.sign_ins, self.checked_at = 1_000_000, "token-1", 0, None
        self.timeout = 1.0
        super().__init__()

    def config(self, rate=0, concurrency=8):
        return Config(self.name, self.url, KEY, SECRET, rate, concurrency)

    def environment(self, rate=0, concurrency=8):
        values = {"URL": self.url, "KEY": KEY, "SECRET": SECRET, "RATE": rate, "CONCURRENCY": concurrency}
        named = {f"{self.name.upper()}_{suffix}": str(value) for suffix, value in values.items()}
        return {"GSTEXTRACT_PROVIDERS": self.name, **named}

    def respond(self, target, headers, body):
        path = urlsplit(target).path
        if headers.get("x-api-key") != KEY or "GSTExtract" not in headers.get("user-agent", ""):
            return FAULTS["401"]
        if path == "/authenticate":
            self.sign_ins += 1
            signed_in = headers.get("x-api-secret") == SECRET
            return (200, {"data": {"access_token": self.token}}) if signed_in else FAULTS["401"]
        if self.name == "sandbox" and headers.get("authorization") != self.token:
            return 403, {"message": "Forbidden"}
        gstins = [item["gstin"] for item in body.get("requests", [body])] if body else [path.rsplit("/")[-1]]
        if not self.admits(gstins):
            return FAULTS["429"]
        time.sleep(max(map(self.latency, gstins)))
        fault = self.fault(gstins[0])
        if fault == "timeout":
            time.sleep(self.timeout)
        if fault in FAULTS:
            return FAULTS[fault]
        if "/gstrs/" in path:
            return self.sandbox_filings(
                path, gstins[0], int(parse_qs(urlsplit(target).query)["financial_year"][0][3:7])
            )
        records = [self.record(gstin, fault) for gstin in gstins]
        return self.batch(records) if self.name == "batch" else getattr(self, self.name)(records[0])

    def admits(self, gstins):
        with self.lock:
            now = time.monotonic()
            while self.recent and self.recent[0] <= now - self.window:
                self.recent.popleft()
            if self.rate and len(self.recent) >= self.rate:
                self.limited += 1
                return False
            self.recent.append(now)
            self.calls.update(gstins)
            self.order += gstins
            self.chunks.append(len(gstins))
            return True

    def record(self, gstin, fault):
        if gstin in self.unknown | self.unsupported:
            return "unknown" if gstin in self.unknown else "unsupported"
        with self.lock:
            self.balance -= 1
            return {
                "gstin": "27ZZZCZ9999Z1ZJ" if fault == "other" else gstin,
                "name": "NA" if fault == "nameless" else f"FIRM {gstin[2:12]} PRIVATE LIMITED",
                "trade": None if fault == "nameless" else f"FIRM {gstin[2:12]}",
                "status": "Active",
                "type": "Regular",
                "registered": date(2019, 4, 12),
                "cancelled": None,
                "street": "7, Spindle Lane",
                "pin": "411001",
                "left": self.balance,
            } | self.records.get(gstin, {})

    def flat(self, record):
        return {
            "gstin": record["gstin"], "legal_name": record["name"], "trade_name": record["trade"],
            "status": record["status"], "taxpayer_type": record["type"], "business_constitution": None,
            "registration_date": str(record["registered"]),
            "cancellation_date": record["cancelled"] and str(record["cancelled"]),
            "address": f"{record['street']}, Pune", "pincode": record["pin"], "block_status": "Unblocked",
        }  # fmt: skip

    def gstinapi_in(self, record):
        if record == "unknown":
            return 404, {"success": False, "error": "GSTIN not found in GST database"}
        if record == "unsupported":
            return 400, {"success": False, "error": "Invalid format"}
        return 200, {"success": True, "credits_remaining": record["left"], "data": self.flat(record)}

    def batch(self, records):
        errors = {"unknown": "not found in the GST registry", "unsupported": "cannot be checked"}
        checked_at = (self.checked_at or datetime.now(UTC)).isoformat()
        results = [
            {"status": "error", "error": errors[record], "data": None}
            if isinstance(record, str)
            else {"status": "ok", "error": None}
            | {
                "data": self.flat(record)
                | {"address": f"{record['street']}, Pune, {record['pin']}", "checked_at": checked_at}
            }
            for record in records
        ]
        counts = {
            "count": len(results),
            "billed": sum(result["status"] == "ok" for result in results),
            "rateLimited": 0,
        }
        return 200, {"status": "ok", **counts, "results": results}, {"x-api-remaining-credits": self.balance}

    def place(self, record):
        return {
            "flno": "",
            "bno": record["street"],
            "loc": "Pune",
            "dst": "PUNE",
            "bnm": "NA",
            "pncd": int(record["pin"]),
        }

    def sandbox(self, record):
        if record == "unknown":
            return 200, {"data": {"status_cd": "0", "error": {"error_cd": "FO8000", "message": "No records found"}}}
        if record == "unsupported":
            return 422, {"message": "Invalid GSTIN pattern"}
        data = {"gstin": record["gstin"], "lgnm": record["name"], "tradeNam": record["trade"], "sts": record["status"]}
        data |= {"dty": record["type"], "rgdt": f"{record['registered']:%d/%m/%Y}", "nba": ["Wholesale Business"]}
        data |= {
            "cxdt": f"{record['cancelled']:%d/%m/%Y}" if record["cancelled"] else "",
            "pradr": {"addr": self.place(record)},
        }
        return 200, {"code": 200, "data": {"status_cd": "1", "data": data}}

    def filed(self, gstin):
        """Only what has been filed by today, which tests move."""
        return [
            (day, {"rtntype": form, "ret_prd": period, "dof": f"{day:%d-%m-%Y}", "status": "Filed", "arn": "AA0"})
            for form, period, day in self.filings[gstin]
            if day <= date.today()
        ]

    def sandbox_filings(self, path, gstin, year):
        if path.endswith("preference"):
            choices = [
                {"quarter": f"Q{n}", "preference": "Q" if gstin in self.quarterly else "M"} for n in (1, 2, 3, 4)
            ]
            return 200, {"data": {"data": {"response": choices}}}
        rows = [row for day, row in self.filed(gstin) if financial_year(day) == year]
        return 200, {"data": {"data": {"EFiledlist": rows}} if rows else {"error": {"error_code": "RET13510"}}}

    def gstinapi_com(self, record):
        if isinstance(record, str):
            code = "FO8000" if record == "unknown" else "SWEB_9035"
            return 200, {"taxpayer_data": {"status_code": 0, "error": {"error_cd": code}}}
        data = {"status_code": 1, "gstin": record["gstin"], "name": record["name"], "tradename": record["trade"]}
        data |= {"status": record["status"], "type": record["type"], "pradr": self.place(record), "state": "Ward 9"}
        data |= {
            "registrationDate": str(record["registered"]),
            "cancellationDate": str(record["cancelled"] or "1800-01-01"),
        }
        return 200, {"taxpayer_data": data, "filing_data": [row for _, row in self.filed(record["gstin"])]}
