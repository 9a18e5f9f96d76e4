from typing import Any

from verify.registry.adapter import Adapter
from verify.registry.answers import FILINGS, REGISTRATION, Answer, Ask, Found, NotFound, Reply, Unsupported
from verify.registry.fields import dig, filed_returns, last_financial_year, registration, text

KEYS = {
    "legal_name": "name",
    "trade_name": "tradename",
    "status": "status",
    "taxpayer_type": "type",
    "address": "pradr",
    "registered": "registrationDate",
    "cancelled": "cancellationDate",
    "constitution": "constitution",
    "nature_of_business": "nature",
    "state_jurisdiction": "state",
    "e_invoicing": "einvoiceStatus",
}


class GstinapiCom(Adapter):
    service = "the data provider gstinapi.com"
    default_url = "https://gstinapi.com"
    calls_for = {REGISTRATION: 1, FILINGS: 1}

    def answer(self, ask: Ask, reply: Reply) -> Answer:
        response = self.transport.call(f"/api/get-taxpayer-info/{ask.gstin}", {"X-API-Key": self.config.key})
        data = dig(response.body, "taxpayer_data") if response.status == 200 else None
        code = text(dig(data, "status_code"))
        if code == "1":
            reply.billed = 1
            found = registration(ask, response.body, data, **KEYS)
            return history(response.body) if ask.kind == FILINGS else found
        if code == "0" and dig(data, "error", "error_cd") == "FO8000":
            return Unsupported() if ask.kind == FILINGS else NotFound(response.body)
        return response.failure()


def history(body: dict[str, Any]) -> Answer:
    """The vendor does not say how far back it reaches, so it counts from the earliest filing it shows."""
    rows = body.get("filing_data")
    if isinstance(rows, str | None) and not text(rows):
        rows = []
    returns = filed_returns(rows)
    # Nothing filed is the worst answer, not the lack of one. It is taken to speak for the years that Rule 37A tests.
    since = min((filed[:7] for _, _, filed in returns), default=f"{last_financial_year()}-04")
    return Found(body, details={"returns": returns, "since": since, "quarterly": {}})
