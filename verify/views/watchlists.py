from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core import signing
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from verify.engine import plan
from verify.intake.items import Refused
from verify.models import Run, Watchlist
from verify.registry.answers import FILINGS
from verify.text import counted, one_line
from verify.views.access import bursts, new_run, own_run
from verify.views.params import number
from verify.watch import lists, mail, sample, schedule


class SettingsForm(forms.ModelForm):
    month_day = forms.IntegerField(label="Day of the month, if monthly", min_value=1, max_value=31)
    credit_cap = forms.IntegerField(label="Most credits for one recheck", min_value=1, max_value=10**6, required=False)

    class Meta:
        model = Watchlist
        fields = ["name", "schedule", "weekday", "month_day", "credit_cap", "with_filings", "emails"]
        labels = {
            "schedule": "Recheck",
            "weekday": "Day of the week, if weekly",
            "with_filings": "Include return filing (1 more credit a supplier)",
            "emails": "Email me when something changes or cannot be rechecked",
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.label_suffix = ""
        if not plan.can_fetch(FILINGS) and not self.instance.with_filings:
            del self.fields["with_filings"]

    def clean_name(self) -> str:
        name = one_line(self.cleaned_data["name"], 100)
        others = Watchlist.objects.filter(user=self.instance.user_id).exclude(pk=self.instance.pk)
        if not name or others.filter(name=name).exists():
            raise forms.ValidationError("Choose a name that none of your other lists has.")
        return name

    def clean_credit_cap(self) -> int | None:
        if self.cleaned_data.get("schedule") != Watchlist.Schedule.MANUAL and not self.cleaned_data["credit_cap"]:
            raise forms.ValidationError("A scheduled recheck spends credits while you are away, so it needs a cap.")
        return self.cleaned_data["credit_cap"]


def own_list(request: HttpRequest, pk: int) -> Watchlist:
    return get_object_or_404(Watchlist, pk=pk, user_id=request.user.pk)


@require_safe
@login_required
def index(request: HttpRequest) -> HttpResponse:
    mine = Watchlist.objects.filter(user__exact=request.user.pk).annotate(size=Count("suppliers")).order_by("name")
    return render(request, "verify/watchlists.html", {"watchlists": mine})


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def detail(request: HttpRequest, pk: int) -> HttpResponse:
    watchlist = own_list(request, pk)
    form = SettingsForm(request.POST or None, instance=own_list(request, pk))
    if form.is_valid():
        if {"schedule", "weekday", "month_day"} & set(form.changed_data):
            form.instance.next_at = schedule.next_after(form.instance, timezone.now())
        form.save()
        messages.success(request, "Saved.")
        return redirect(watchlist)
    page = Paginator(watchlist.suppliers.order_by("pk"), 100).get_page(request.GET.get("page"))
    context = {
        "watchlist": watchlist,
        "form": form,
        "suppliers": lists.last_seen(watchlist, list(page)),
        "size": page.paginator.count,
        "page": page.number,
        "pages": page.paginator.num_pages,
        "most": lists.most_it_costs(watchlist),
        "most_if_fresh": lists.most_it_costs(watchlist, fresh=True),
        "runs": watchlist.runs.order_by("-created_at")[:12],
    }
    return render(request, "verify/watchlist.html", context, status=400 if form.errors else 200)


@require_POST
@login_required
def add_run(request: HttpRequest, key: str) -> HttpResponse:
    run, name = own_run(request, key), one_line(request.POST.get("name", ""), 100)
    try:
        if not name or run.state == Run.State.DRAFT:
            raise Refused("Give the watchlist a name.")
        watchlist, added = lists.add(run, name)
    except Refused as refused:
        messages.error(request, str(refused))
        return redirect(run)
    messages.success(request, f"{counted(added, 'supplier')} added.")
    if run.with_filings:
        messages.info(request, "Rechecks include return filing, as that run did, for 1 more credit a supplier.")
    return redirect(watchlist)


@require_POST
@login_required
def remove(request: HttpRequest, pk: int) -> HttpResponse:
    watchlist, gstin = own_list(request, pk), one_line(request.POST.get("gstin", ""), 15)
    if watchlist.suppliers.filter(gstin=gstin).delete()[0]:
        messages.success(request, f"{gstin} was removed.")
    return redirect(f"{watchlist.get_absolute_url()}?page={number(request.POST.get('page'), 1)}")


@require_POST
@login_required
@bursts("60/m")
def recheck(request: HttpRequest, pk: int) -> HttpResponse:
    watchlist = own_list(request, pk)
    if not watchlist.suppliers.exists():
        messages.error(request, "This list has no suppliers. Add some from a run.")
        return redirect(watchlist)
    fresh = "fresh" in request.POST
    run = new_run(request, f"{pk} {fresh}".encode(), credit_cap=number(request.POST.get("most"), 10**6))
    return redirect(lists.recheck(watchlist, run, fresh))


@require_http_methods(["GET", "POST"])
@login_required
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    watchlist = own_list(request, pk)
    if request.method == "GET":
        return render(request, "confirm.html", {"subject": watchlist, "warning": "Its past rechecks stay as runs."})
    watchlist.delete()
    messages.success(request, f"“{watchlist.name}” was deleted.")
    return redirect("watchlists")


@require_POST
@login_required
@bursts("10/m")
def try_sample(request: HttpRequest) -> HttpResponse:
    watchlist = sample.watchlist_for(new_run(request, b"before"))
    return redirect(lists.recheck(watchlist, new_run(request, b"now", credit_cap=0)))


@csrf_exempt  # the signed link is the proof, and mail programs post to it
@require_http_methods(["GET", "POST"])
def unsubscribe(request: HttpRequest, token: str) -> HttpResponse:
    try:
        watchlist = get_object_or_404(Watchlist, pk=mail.SIGNER.unsign(token))
    except signing.BadSignature:
        raise Http404 from None
    if request.method == "POST":
        watchlist.emails = False
        watchlist.save(update_fields=["emails"])
    return render(request, "verify/unsubscribe.html", {"watchlist": watchlist})
