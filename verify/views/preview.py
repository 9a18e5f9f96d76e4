"""What was read from a file, before anything is charged."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from verify.engine import drafts, forecast, plan, rows
from verify.findings import BLANK, INVALID
from verify.intake.items import Refused
from verify.intake.listing import Choices
from verify.models import Run, Upload
from verify.registry.answers import FILINGS, REGISTRATION
from verify.views.access import bursts, own_run
from verify.views.params import number
from verify.views.submit import wants_filings

FIELDS = {"gstin": "GSTIN", "name": "Supplier name", "date": "Invoice date", "pan": "PAN"}
ROWS_SHOWN = 5


def preview(request: HttpRequest, run: Run) -> HttpResponse:
    fresh, histories = drafts.fresh_lookups(run)
    numbers = run.lookups.filter(kind=REGISTRATION)
    distinct, invalid, blank = numbers.count(), run.tally.get(INVALID, 0), run.tally.get(BLANK, 0)
    counts = {
        "Fresh": fresh,
        "Cached": numbers.filter(snapshot__isnull=False).count(),
        "Repeated": run.size - distinct - invalid - blank,
        "Invalid": invalid,
        "No GSTIN": blank,
    }
    sheets, position = [], 1
    for index, sheet in enumerate(run.sheets):
        if "headings" in sheet:
            shown = rows.at(run, list(range(position, position + min(ROWS_SHOWN, sheet["rows"]))))
            sheets.append(sheet | {"index": index, "shown": shown} | pickers(sheet))
        position += sheet["rows"]
    context = {
        "run": run,
        "counts": counts,
        "uncheckable": distinct - fresh - counts["Cached"],
        "most": fresh + histories,
        "seconds": forecast.seconds_for(fresh) + forecast.seconds_for(histories, FILINGS),
        "sheets": sheets,
        "ignored": [sheet["name"] for sheet in run.sheets if "headings" not in sheet],
        "noted": run.rows.exclude(notes="").count(),
        "offer_filings": plan.can_fetch(FILINGS) and not run.customers,
    }
    return render(request, "verify/preview.html", context)


def pickers(sheet: dict[str, Any]) -> dict[str, Any]:
    columns, headings = sheet["columns"], sheet["headings"]
    others = [headings[place] for place in sheet["gstin_columns"] if place not in columns.get("gstin", [place])]
    return {
        "pickers": [(field, label, columns.get(field, [])) for field, label in FIELDS.items()],
        "tax": columns.get("tax", []),
        "tax_headings": [headings[place] for place in columns.get("tax", [])],
        "other_gstins": others,
    }


def choices_from(form: QueryDict, run: Run) -> Choices:
    """Only the sheets that differ from what the preview showed."""
    choices: Choices = {}
    for index, sheet in enumerate(run.sheets):
        if "headings" not in sheet or f"{index}-gstin" not in form:
            continue
        width = range(len(sheet["headings"]))
        columns = {
            field: sorted({number(value, -1) for value in form.getlist(f"{index}-{field}")} & set(width))
            for field in (*FIELDS, "tax")
        }
        if f"{index}-use" not in form:
            choices |= {str(index): None} if sheet["used"] else {}
        elif not sheet["used"] or any(sheet["columns"].get(field, []) != places for field, places in columns.items()):
            choices[str(index)] = columns
    return choices


@require_POST
@bursts("60/m")
def start(request: HttpRequest, key: str) -> HttpResponse:
    run = own_run(request, key)
    before = Upload.objects.filter(run=run).values_list("choices", flat=True).first()
    if before is None:  # started already
        return redirect(run)
    choices = before | choices_from(request.POST, run)
    with_filings = wants_filings(request) and not run.customers
    try:
        if (choices, with_filings) != (before, run.with_filings):
            drafts.revise(run, choices, with_filings)
            messages.info(request, "The file was read again with your changes. Check the cost, then start.")
        elif "update" not in request.POST:
            drafts.launch(run, number(request.POST.get("most"), sum(drafts.fresh_lookups(run))))
    except Refused as refused:
        messages.error(request, str(refused))
    return redirect(run)
