from typing import Any

from allauth.account import forms as allauth_forms
from allauth.account.fields import EmailField
from django import forms

from gstextract.accounts.models import User

TAKEN = "{email} belongs to another account, so your address was not changed."


class ResetPasswordForm(allauth_forms.ResetPasswordForm):
    def clean_email(self) -> str:
        """allauth would mail a link to any address that it has a row for. Only the account's own gets one."""
        email = super().clean_email()
        self.users = list(User.objects.filter(email=email.lower(), is_active=True))
        return email


class ChangeEmailForm(forms.Form):
    email = EmailField(label="New address", max_length=254)
    password = forms.CharField(
        label="Your password",
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "current-password"}),
    )

    def __init__(self, data: Any, user: User, ask_for_password: bool) -> None:
        super().__init__(data, label_suffix="")
        self.user = user
        if not ask_for_password:
            del self.fields["password"]

    def clean_email(self) -> str:
        email = self.cleaned_data["email"]
        if email == self.user.email:
            raise forms.ValidationError("That is your address already.")
        if User.objects.filter(email=email).exists():
            raise forms.ValidationError(TAKEN.format(email=email))
        return email

    def clean_password(self) -> str:
        password = self.cleaned_data["password"]
        if not self.user.check_password(password):
            raise forms.ValidationError("That password is not right.")
        return password
