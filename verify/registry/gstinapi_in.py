from verify.registry.adapter import Adapter
from verify.registry.answers import Answer, Ask, NotFound, Reply, Unsupported
from verify.registry.fields import dig, registration, text, whole

# Our own API uses these names too.
KEYS = {
    **{name: name for name in ("legal_name", "trade_name", "status", "taxpayer_type", "address")},
    "registered": "registration_date",
    "cancelled": "cancellation_date",
    "constitution": "business_constitution",
    "nature_of_business": "nature_of_business",
    "state_jurisdiction": "state_jurisdiction",
    "centre_jurisdiction": "centre_jurisdiction",
    "e_invoicing": "einvoice_status",
    "e_way_bills": "block_status",
    "other_addresses": "additional_addresses",
    "last_updated": "last_updated",
}


class GstinapiIn(Adapter):
    service = "the data provider gstinapi.in"
    default_url = "https://www.gstinapi.in"
    test_number = "00AAAAA0000A1ZT"

    def answer(self, ask: Ask, reply: Reply) -> Answer:
        response = self.transport.call(f"/v1/gstin/{ask.gstin}?include=profile", {"x-api-key": self.config.key})
        body = response.body
        if response.status == 200 and dig(body, "success") is True:
            reply.billed, reply.balance = 1, whole(body.get("credits_remaining"))
            found = registration(ask, body, body.get("data"), **KEYS)
            pincode = text(body["data"].get("pincode"))
            if pincode not in found.address:
                found.address = f"{found.address}, {pincode}".lstrip(", ")
            return found
        missing = dig(body, "success") is False and dig(body, "error") == "GSTIN not found in GST database"
        if response.status == 404 and missing:
            return NotFound(body)
        if response.status == 400:
            return Unsupported()
        return response.failure()
