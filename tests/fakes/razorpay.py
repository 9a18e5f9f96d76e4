import base64
import hmac
import json
from urllib.parse import urlencode

from tests.fakes.server import Fake

KEY, SECRET, WEBHOOK_SECRET = "rzp_test_made_up", "made-up", "made-up-hook"


def signature(secret, message):
    return hmac.new(secret.encode(), message.encode(), "sha256").hexdigest()


class Razorpay(Fake):
    def __init__(self):
        self.links, self.down = {}, False
        super().__init__()

    def environment(self):
        values = {"URL": self.url, "KEY": KEY, "SECRET": SECRET, "WEBHOOK_SECRET": WEBHOOK_SECRET}
        return {f"RAZORPAY_{name}": value for name, value in values.items()}

    def respond(self, path, headers, body):
        link_id = path.rsplit("/")[-1]
        if path.startswith("/pay/"):
            return (200, f"<title>Pay</title><a href='/paid/{link_id}'>Pay now</a>", {"Content-Type": "text/html"})
        if path.startswith("/paid/"):
            return 302, "", {"Location": self.callback(self.pay(link_id))}
        if self.down:
            return 503, {}
        if headers.get("authorization") != "Basic " + base64.b64encode(f"{KEY}:{SECRET}".encode()).decode():
            return 401, {}
        if body:
            link_id = f"plink_{len(self.links) + 1}"
            fresh = {"id": link_id, "short_url": f"{self.url}/pay/{link_id}", "status": "created"}
            self.links[link_id] = body | fresh | {"amount_paid": 0, "payments": None}
        return (200, self.links[link_id]) if link_id in self.links else (404, {})

    def pay(self, link_id, amount=None):
        link = self.links[link_id]
        payment = {
            "payment_id": link_id.replace("plink", "pay"),
            "amount": amount or link["amount"],
            "status": "captured",
        }
        link |= {"status": "paid", "amount_paid": payment["amount"], "payments": [payment]}
        return link

    def callback(self, link, secret=SECRET):
        names = ("payment_link_id", "payment_link_reference_id", "payment_link_status", "payment_id")
        values = (link["id"], link["reference_id"], "paid", link["id"].replace("plink", "pay"))
        query = {f"razorpay_{name}": value for name, value in zip(names, values, strict=True)}
        query["razorpay_signature"] = signature(secret, "|".join(values))
        return f"{link['callback_url']}?{urlencode(query)}"


def deliver(client, event, secret=WEBHOOK_SECRET, **entities):
    body = json.dumps({"event": event, "payload": {name: {"entity": entity} for name, entity in entities.items()}})
    headers = {"X-Razorpay-Signature": signature(secret, body)}
    return client.post("/buy/webhook/", body, "application/json", headers=headers)
