from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from verify.engine import recheck as rechecks
from verify.engine import runs
from verify.models import Run
from verify.views.access import bursts, new_run, own_run
from verify.views.params import number


@require_POST
def cancel(request: HttpRequest, key: str) -> HttpResponse:
    runs.cancel(run := own_run(request, key))
    return redirect(run)


@require_POST
@bursts("60/m")
def resume(request: HttpRequest, key: str) -> HttpResponse:
    runs.resume(run := own_run(request, key), request.META["REMOTE_ADDR"])
    return redirect(run)


@require_POST
@bursts("60/m")
def recheck(request: HttpRequest, key: str) -> HttpResponse:
    parent, one = own_run(request, key), request.POST.get("gstin")
    if parent.state != Run.State.DONE:
        messages.info(request, "A run can be rechecked once it has finished.")
        return redirect(parent)
    if one is None:
        gstins = list(rechecks.still_stale(parent).values_list("gstin", flat=True))
        possible = bool(parent.tally.get("stale"))
    else:
        gstins = [one]
        possible = one.isalnum() and parent.lookups.filter(gstin=one).exists()
    if not possible:
        return redirect(parent)
    run = new_run(request, f"{key}{one}".encode(), credit_cap=number(request.POST.get("most"), 10**6))
    return redirect(rechecks.recheck(parent, gstins, run))


@require_http_methods(["GET", "POST"])
def delete(request: HttpRequest, key: str) -> HttpResponse:
    run = own_run(request, key)
    if request.method == "GET":
        warning = "Its rows and results go for good. Credits that it used stay on your statement."
        return render(request, "confirm.html", {"subject": run, "warning": warning})
    runs.cancel(run)
    if run.state == Run.State.RUNNING:  # the provider will bill for these, so they are settled first
        messages.info(request, "The run is cancelled, and its last calls are still out. Delete it in a moment.")
        return redirect(run)
    runs.delete(run)
    messages.success(request, f"“{run.title}” was deleted.")
    return redirect("home")
