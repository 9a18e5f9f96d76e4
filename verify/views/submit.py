"""The form: a paste starts at once, and a file goes to its preview."""

from django.conf import settings
from django.contrib import messages
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from billing import counters
from verify.engine import drafts, plan
from verify.intake.files import read_file
from verify.intake.items import Listing, Refused, Unreadable
from verify.intake.paste import read_paste
from verify.models import Run
from verify.registry import samples
from verify.registry.answers import FILINGS
from verify.text import counted, one_line
from verify.views import unsent
from verify.views.access import bursts, new_run, own_runs
from verify.views.large import in_turn
from verify.views.params import number

ACCOUNT_PAGES = {"signup": "account_signup", "login": "account_login"}
NOT_KEPT = "This list cannot be kept for you today. Copy it, empty the box, and paste it again once you are signed in."


class NeedsAccount(Refused):
    """The page offers to sign up."""


@require_http_methods(["GET", "HEAD", "POST"])
@bursts("60/m")
def home(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return form(request, request.GET.get("gstins") or unsent.recall(request))
    text = request.POST.get("gstins", "")
    size = number(request.META.get("CONTENT_LENGTH"))
    if page := ACCOUNT_PAGES.get(request.POST.get("account", "")):
        if in_turn(size, lambda: unsent.keep(request, text)):
            return redirect(page)
        return form(request, text, Refused(NOT_KEPT))
    try:
        return redirect(in_turn(size, lambda: run_from(request)))
    except Refused as refused:
        refusal = type(refused)(*refused.args)  # without its traceback, which holds the whole file
    if isinstance(refusal, NeedsAccount):
        in_turn(size, lambda: unsent.keep(request, text))
    return form(request, text, refusal)


def form(request: HttpRequest, text: str, refusal: Refused | None = None) -> HttpResponse:
    context = {
        "refusal": refusal,
        "needs_account": isinstance(refusal, NeedsAccount),
        "text": text,
        "recent": own_runs(request).exclude(origin=Run.Origin.API).order_by("-created_at")[:5],
        "no_provider": not settings.PROVIDERS,
        "offer_filings": plan.can_fetch(FILINGS),
    }
    return render(request, "verify/home.html", context, status=400 if refusal else 200)


def wants_filings(request: HttpRequest) -> bool:
    return "filings" in request.POST and request.user.is_authenticated and plan.can_fetch(FILINGS)


def run_from(request: HttpRequest) -> Run:
    if "sample" in request.POST:
        run = new_run(request, b"", origin=Run.Origin.PASTE, title="Sample list", with_filings=True)
        return plan.submit(run, read_paste(samples.LIST))
    text = request.POST.get("gstins", "")
    if file := request.FILES.get("file"):
        run = draft_from(request, file)
        if text.strip():
            messages.info(request, "You gave both a file and pasted text. This preview is of the file alone.")
        unsent.keep(request, text)
        return run
    listing = pasted(request, text)
    title = f"Pasted list of {counted(len(listing.items), 'row')}"
    run = new_run(request, text.encode(), origin=Run.Origin.PASTE, title=title, with_filings=wants_filings(request))
    run = plan.submit(run, listing)
    unsent.forget(request)  # only now, since a run can be refused
    return run


def pasted(request: HttpRequest, text: str) -> Listing:
    limit = settings.VISITOR_PASTE_LIMIT
    too_many = NeedsAccount(f"Without an account, a list may have up to {limit} numbers.")
    if not request.user.is_authenticated and len(text) > 2000 * limit:
        raise too_many
    listing = read_paste(text)
    if not listing.items:
        raise Refused("Paste at least one GST number, or choose a file.")
    if not request.user.is_authenticated and len(listing.items) > limit:
        raise too_many
    return listing


def draft_from(request: HttpRequest, file: UploadedFile) -> Run:
    if not request.user.is_authenticated:
        raise NeedsAccount("Uploading a file needs an account. You can paste its GSTIN column without one.")
    budget = (f"unreadable:{request.user.pk}", settings.DAILY_UNREADABLE_UPLOADS)
    if not counters.left(*budget):
        raise Refused("Too many of today's files could not be read, so uploads pause until tomorrow. Pasting works.")
    content = file.read()
    try:
        listing = read_file(content)
    except Unreadable:
        counters.use(*budget)
        raise
    title = one_line(file.name or "", 200) or "File"
    run = new_run(request, content, origin=Run.Origin.FILE, title=title, with_filings=wants_filings(request))
    return drafts.create(run, listing, content, {})


@require_POST
@bursts("300/m")
def estimate(request: HttpRequest) -> HttpResponse:
    """The most that the text in the form can cost."""
    text = request.POST.get("gstins", "")
    try:
        items = pasted(request, text).items if text.strip() else []
    except Refused as refused:
        return render(request, "verify/_estimate.html", {"refusal": refused})
    context = {
        "rows": len(items),
        "invalid": sum(bool(item.fault) for item in items),
        "most": plan.most_it_costs(Run(with_filings=wants_filings(request)), items, plan.Terms()),
    }
    return render(request, "verify/_estimate.html", context)
