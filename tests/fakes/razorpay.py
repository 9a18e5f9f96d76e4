import base64
import hmac
import json
import time
from urllib.parse import parse_qsl, urlencode

from tests.fakes.server import Fake

KEY, SECRET, WEBHOOK_SECRET = "rzp_test_made_up", "made-up", "made-up-hook"


def signature(secret, message):
    return hmac.new(secret.encode(), message.encode(), "sha256").hexdigest()


def error(status, description):
    return status, {"error": {"code": "BAD_REQUEST_ERROR", "description": description}}


class Razorpay(Fake):
    """Set `down` for an outage, or `refusal` to the text with which every call is refused."""

    def __init__(self):
        self.links = {}
        self.lists = {"refunds": [], "disputes": []}
        self.down = False
        self.refusal = ""
        super().__init__()

    def environment(self):
        values = {"URL": self.url, "KEY": KEY, "SECRET": SECRET, "WEBHOOK_SECRET": WEBHOOK_SECRET}
        return {f"RAZORPAY_{name}": value for name, value in values.items()}

    def respond(self, path, headers, body):
        if path.startswith("/v1/"):
            return self.api(path.removeprefix("/v1/"), headers, body)
        link_id = path.rsplit("/")[-1]
        if path.startswith("/paid/"):
            return 302, "", {"Location": self.callback(self.pay(link_id))}
        return 200, f"<title>Pay</title><a href='/paid/{link_id}'>Pay now</a>", {"Content-Type": "text/html"}

    def api(self, path, headers, body):
        if self.down:
            return 503, {}
        if headers.get("authorization") != "Basic " + base64.b64encode(f"{KEY}:{SECRET}".encode()).decode():
            return error(401, "Authentication failed")
        if self.refusal:
            return error(400, self.refusal)
        path, _, query = path.partition("?")
        match path.split("/"):
            case [name] if name in self.lists:
                return self.page(self.lists[name], {key: int(value) for key, value in parse_qsl(query)})
            case ["payment_links"]:
                return self.create(body)
            case ["payment_links", link_id] if link_id in self.links:
                return 200, self.links[link_id]
            case ["payment_links", link_id, "cancel"] if link_id in self.links:
                return self.cancel(self.links[link_id])
        return error(400, "The id provided does not exist")

    def create(self, terms):
        link_id = f"plink_{len(self.links) + 1}"
        fresh = {"id": link_id, "short_url": f"{self.url}/pay/{link_id}", "status": "created"}
        self.links[link_id] = terms | fresh | {"amount_paid": 0, "payments": None}
        return 200, self.links[link_id]

    def cancel(self, link):
        if link["status"] != "created":
            return error(400, f"A link that is {link['status']} cannot be cancelled")
        link["status"] = "cancelled"
        return 200, link

    def page(self, items, query):
        if query.get("count", 10) > 100:
            return error(400, "The count may not be greater than 100")
        since = query.get("from", 0)
        until = query.get("to", time.time())
        newest_first = [item for item in reversed(items) if since <= item["created_at"] <= until]
        page = newest_first[query.get("skip", 0) :][: query.get("count", 10)]
        return 200, {"entity": "collection", "count": len(page), "items": page}

    def add(self, name, payment_id, amount, status):
        """Adds to the list of "refunds" or "disputes". No webhook is sent."""
        item = {"id": f"{name}_{len(self.lists[name]) + 1}", "payment_id": payment_id, "amount": amount}
        item |= {"status": status, "created_at": int(time.time())}
        self.lists[name].append(item)
        return item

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
