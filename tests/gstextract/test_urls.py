"""Every URL, as a visitor, a stranger, the owner and staff."""

import pytest
from django.core.cache import cache
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse

from billing.models import Line
from tests.helpers import HTMX, check, member
from tests.numbers import numbers
from verify.models import ApiKey, Watchlist
from verify.views import submit
from verify.watch.mail import SIGNER

IN, OK, MOVED = "sign in", 200, 302
OPEN, MEMBERS = (OK, OK, OK, OK), (IN, OK, OK, OK)


def owned(status, visitor=404):
    return visitor, 404, status, 404


# name -> method, and what the visitor, the stranger, the owner and staff get
URLS = {
    "home": ("get", OPEN),
    "estimate": ("post", OPEN),
    "run": ("get", owned(OK)),
    "row": ("get", owned(OK)),
    "export": ("get", owned(OK)),
    **dict.fromkeys(["start", "cancel", "resume", "recheck", "delete_run"], ("post", owned(MOVED))),
    **dict.fromkeys(
        ["watch", "unwatch", "recheck_watchlist", "delete_watchlist", "revoke_key"], ("post", owned(MOVED, IN))
    ),
    **dict.fromkeys(["watchlist", "supplier", "statement_line"], ("get", owned(OK, IN))),
    **dict.fromkeys(["watchlists", "dashboard", "runs", "statement", "statement_csv", "buy"], ("get", MEMBERS)),
    "delete_account": ("get", MEMBERS),
    "cancel_email_change": ("post", (IN, MOVED, MOVED, MOVED)),
    "confirm_email_change": ("get", (IN, 404, 404, 404)),
    "create_key": ("post", MEMBERS),
    "sample_watchlist": ("post", (IN, MOVED, MOVED, MOVED)),
    "unsubscribe": ("get", OPEN),
    "favicon": ("get", (MOVED,) * 4),
    "api_batch": ("post", (401,) * 4),
    "api_single": ("get", (401,) * 4),
    "payment_callback": ("get", (400,) * 4),
    "payment_webhook": ("post", (400,) * 4),
    "overview": ("get", (IN, IN, IN, OK)),
    **dict.fromkeys(["account_login", "account_signup"], ("get", (OK, MOVED, MOVED, MOVED))),
    "account_logout": ("get", (MOVED, OK, OK, OK)),
    **dict.fromkeys(["account_email", "account_change_password", "account_reauthenticate"], ("get", MEMBERS)),
    "account_set_password": ("get", (IN, MOVED, MOVED, MOVED)),
    **dict.fromkeys(["account_inactive", "account_email_verification_sent", "account_confirm_email"], ("get", OPEN)),
    **{f"account_reset_password{step}": ("get", OPEN) for step in ("", "_done", "_from_key", "_from_key_done")},
}


def routes(patterns, parameters=()):
    for pattern in patterns:
        names = (*parameters, *pattern.pattern.regex.groupindex)
        if isinstance(pattern, URLResolver):
            yield from ((name, *rest) for name, *rest in routes(pattern.url_patterns, names) if not pattern.namespace)
        else:
            yield pattern.name, names


def reply(client, method, url, **options):
    cache.clear()
    with transaction.atomic():
        response = getattr(client, method)(url, **options)
        transaction.set_rollback(True)
    policy = response["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy
    return IN if "/login/" in response.get("Location", "") else response.status_code


def test_every_url_for_everyone(registry, owner, stranger, client):
    staff, run = member("staff@example.com", is_staff=True, is_superuser=True), check(owner, numbers(1))
    owner.post(f"/runs/{run.key}/watch/", {"name": "Client"})
    ApiKey.issue(owner.user.pk, "key")
    values = {"key": run.key, "position": 1, "extension": "csv", "gstin": numbers(1)[0], "uidb36": "1"}
    values |= {"pk": Watchlist.objects.get().pk, "token": SIGNER.sign(str(Watchlist.objects.get().pk))}
    pks = {"statement_line": Line.objects.get(reference=run.key).pk, "revoke_key": ApiKey.objects.get().pk}
    check(client, ["NA"])  # a visitor with a session of their own
    found = dict(routes(get_resolver().url_patterns))
    # allauth adds pages for one-time codes from release to release. They are off here, and must only redirect.
    for name in [name for name in found if name.startswith("account_") and name.endswith("_code")]:
        assert reply(client, "get", reverse(name)) in (IN, MOVED)
        del found[name]
    assert found.keys() == URLS.keys()

    seen = {}
    for name, (method, _) in URLS.items():
        url = reverse(name, kwargs={key: pks.get(name, values[key]) for key in found[name]})
        seen[name] = method, tuple(reply(one, method, url) for one in (client, stranger, owner, staff))
    assert seen == URLS
    assert [reply(one, "get", run.get_absolute_url(), headers=HTMX) for one in (client, stranger)] == [404, 404]


def test_every_admin_url_is_for_staff_alone(owner, client):
    [site] = [pattern for pattern in get_resolver().url_patterns if getattr(pattern, "namespace", "") == "admin"]
    values = {"object_id": 1, "app_label": "billing", "content_type_id": 1}
    named = [(name, keys) for name, keys in routes(site.url_patterns) if name not in (None, "logout")]
    urls = [reverse(f"admin:{name}", kwargs={key: values[key] for key in keys}) for name, keys in named]
    assert len(urls) > 50 and {reply(one, "get", url) for one in (client, owner) for url in urls} == {IN, 403}


def test_a_visitor_s_run_is_closed_to_another_visitor_at_the_same_address(registry, client):
    run = check(client, numbers(1))
    check(other := Client(), numbers(1))
    pages = [other.get(f"/runs/{run.key}/{tail}") for tail in ("", "export.csv", "export.xlsx", "rows/1/")]
    actions = [other.post(f"/runs/{run.key}/{action}/") for action in ("cancel", "resume", "delete")]
    assert {response.status_code for response in pages + actions} == {404}


@pytest.mark.parametrize("headers", [{}, HTMX])
def test_errors_are_helpful_also_when_htmx_asked(db, monkeypatch, headers):
    client = Client(raise_request_exception=False, headers=headers)
    responses = {
        400: client.get("/buy/return/"),
        403: Client(enforce_csrf_checks=True, headers=headers).post("/"),
        404: client.get("/runs/none/"),
        413: client.post("/", CONTENT_LENGTH=str(10**8)),
        429: next(reply for reply in (client.post("/") for _ in range(125)) if reply.status_code != 400),
    }
    monkeypatch.setattr(submit, "own_runs", lambda request: 1 / 0)
    responses[500] = client.get("/")
    advice = {400: "try again", 403: "reload", 404: "sign in", 413: "20 MB", 429: "Wait a minute", 500: "Runs carry on"}
    for status, response in responses.items():
        assert response.status_code == status and advice[status] in response.text
        assert ("<html" in response.text, response.get("HX-Retarget")) == (
            (False, "#alerts") if headers else (True, None)
        )
