from threading import Lock
from typing import Any

from verify.registry.adapter import Adapter, Config
from verify.registry.answers import (
    FILINGS,
    REGISTRATION,
    Answer,
    Ask,
    Failure,
    Fault,
    Found,
    NotFound,
    Reply,
    Unsupported,
)
from verify.registry.fields import dig, filed_returns, last_financial_year, registration, text
from verify.registry.transport import Response

KEYS = {
    "legal_name": "lgnm",
    "trade_name": "tradeNam",
    "status": "sts",
    "taxpayer_type": "dty",
    "address": "pradr",
    "registered": "rgdt",
    "cancelled": "cxdt",
    "constitution": "ctb",
    "nature_of_business": "nba",
    "state_jurisdiction": "stj",
    "centre_jurisdiction": "ctj",
    "e_invoicing": "einvoiceStatus",
    "other_addresses": "adadr",
    "last_updated": "lstupdt",
}


class Sandbox(Adapter):
    service = "the data provider Sandbox.co.in"
    default_url = "https://api.sandbox.co.in"
    default_rate = 100
    needs_secret = True
    calls_for = {REGISTRATION: 1, FILINGS: 4}

    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self.token, self.signing_in = "", Lock()

    def sign_in(self, stale: str) -> str:
        """Threads that all met the same stale token sign in once between them."""
        with self.signing_in:
            if self.token == stale:
                headers = {"x-api-key": self.config.key, "x-api-secret": self.config.secret}
                response = self.transport.call("/authenticate", headers, {})
                token = dig(response.body, "data", "access_token") or dig(response.body, "access_token")
                if response.status != 200 or not (isinstance(token, str) and token.isprintable()):
                    raise response.failure()
                self.token = token
            return self.token

    def post(self, path: str, gstin: str, reply: Reply) -> Response:
        def send(token: str) -> Response:
            headers = {"authorization": token, "x-api-key": self.config.key, "x-api-version": "1.0.0"}
            return self.transport.call(f"/gst/compliance/public/{path}", headers, {"gstin": gstin})

        token = self.token or self.sign_in("")
        response = send(token)
        if response.status == 403:  # an expired token or used-up quota: only signing in again tells which
            response = send(self.sign_in(token))
        reply.billed += 200 <= response.status < 300
        if response.status not in (200, 422):
            raise response.failure()
        return response

    def answer(self, ask: Ask, reply: Reply) -> Answer:
        if ask.kind == FILINGS:
            return self.history(ask.gstin, reply)
        response = self.post("gstin/search", ask.gstin, reply)
        if response.status == 422:
            return Unsupported()
        data = dig(response.body, "data")
        code = text(dig(data, "status_cd"))
        if code == "1":
            return registration(ask, response.body, data.get("data"), **KEYS)
        if code == "0" and dig(data, "error", "error_cd") == "FO8000":
            return NotFound(response.body)
        return response.failure()

    def history(self, gstin: str, reply: Reply) -> Answer:
        """A year selects by filing date, so this one and the last hold every return since last year's April."""
        last_year = last_financial_year()
        raw: list[Any] = []
        returns: list[list[str]] = []
        quarterly: dict[str, bool] = {}
        for year in (last_year, last_year + 1):
            query = f"financial_year=FY%20{year}-{(year + 1) % 100:02}"
            track = self.post(f"gstrs/track?{query}", gstin, reply)
            if track.status == 422:
                return Unsupported()
            raw.append(track.body)
            if dig(track.body, "data", "error", "error_code") != "RET13510":  # nothing filed in that year
                returns += filed_returns(listed(track, "EFiledlist"))
            if has_a_frequency(returns, year > last_year):
                preference = self.post(f"gstrs/preference?{query}", gstin, reply)
                raw.append(preference.body)
                quarterly |= frequencies(listed(preference, "response"), year)
        return Found(raw, details={"returns": returns, "since": f"{last_year}-04", "quarterly": quarterly})


def has_a_frequency(returns_so_far: list[list[str]], this_year: bool) -> bool:
    """A composition dealer has none to ask for, nor has a year before the registration. An error would fail it all."""
    if not returns_so_far:
        return this_year
    return any(form != "CMP08" for form, _, _ in returns_so_far)


def listed(response: Response, key: str) -> list[Any]:
    """A fault at the registry can come inside a 200. It is a failure, never an empty list."""
    data = dig(response.body, "data")
    rows = dig(data, "data", key)
    if text(dig(data, "status_cd")) == "0" or not isinstance(rows, list):
        raise Failure(Fault.BAD, "an unreadable filing history", maybe_billed=True)
    return rows


def frequencies(choices: list[Any], year: int) -> dict[str, bool]:
    """Each quarter's first month -> whether its returns are quarterly."""
    starts = {"Q1": f"{year}-04", "Q2": f"{year}-07", "Q3": f"{year}-10", "Q4": f"{year + 1}-01"}
    return {
        starts[choice["quarter"]]: choice["preference"] == "Q"
        for choice in choices
        if dig(choice, "quarter") in starts and choice.get("preference") in ("M", "Q")
    }
