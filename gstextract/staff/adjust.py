"""The form behind "grant" and "take back", the only ways in which staff move money."""

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.crypto import get_random_string

from billing import ledger


class Adjustment(forms.Form):
    credits = forms.IntegerField(min_value=1, max_value=ledger.MAX_GRANT, help_text="For each one listed.")
    reason = forms.CharField(max_length=500, widget=forms.TextInput({"size": 32}), help_text="The user sees it.")
    once = forms.CharField(max_length=24, widget=forms.HiddenInput, initial=lambda: get_random_string(24))


class Grant(Adjustment):
    valid_days = forms.IntegerField(min_value=1, max_value=3650, required=False, help_text="Empty: no expiry.")


def filled(form_class: type[Adjustment], request: HttpRequest) -> Adjustment:
    return form_class(request.POST if "once" in request.POST else None)


def ask(request: HttpRequest, title: str, form: Adjustment, chosen: QuerySet) -> HttpResponse:
    context = {"title": title, "form": form, "chosen": chosen, "action": request.POST["action"]}
    return render(request, "staff/adjust.html", admin.site.each_context(request) | context)
