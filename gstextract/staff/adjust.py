"""The forms behind the staff's actions: "grant" and "take back", which move money, and "clear flags"."""

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.crypto import get_random_string

from billing import ledger

KEPT_FOR_GOOD = "It is kept for good, so leave out email addresses."


class Action(forms.Form):
    reason = forms.CharField(
        max_length=500,
        widget=forms.TextInput({"size": 32}),
        help_text=f"The user sees it. {KEPT_FOR_GOOD}",
    )
    once = forms.CharField(max_length=24, widget=forms.HiddenInput, initial=lambda: get_random_string(24))


class Clearing(Action):
    reason = forms.CharField(
        max_length=500,
        widget=forms.TextInput({"size": 32}),
        help_text=f"Only staff see it. {KEPT_FOR_GOOD}",
    )


class Adjustment(Action):
    credits = forms.IntegerField(min_value=1, max_value=ledger.MAX_GRANT, help_text="For each one listed.")
    field_order = ["credits"]


class Grant(Adjustment):
    valid_days = forms.IntegerField(min_value=1, max_value=3650, required=False, help_text="Empty: no expiry.")


def filled(form_class: type[Action], request: HttpRequest) -> Action:
    return form_class(request.POST if "once" in request.POST else None)


def ask(request: HttpRequest, title: str, form: Action, chosen: QuerySet) -> HttpResponse:
    context = {"title": title, "form": form, "chosen": chosen, "action": request.POST["action"]}
    return render(request, "staff/adjust.html", admin.site.each_context(request) | context)
