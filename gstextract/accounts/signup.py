from allauth.account import views
from django.db import IntegrityError
from django.forms import Form
from django.http import HttpResponse

from gstextract.accounts.models import User
from gstextract.errors import MailNotSent


class SignupView(views.SignupView):
    user: User | None = None  # set by allauth, once it has made one

    def form_valid(self, form: Form) -> HttpResponse:
        try:
            return super().form_valid(form)
        except MailNotSent:
            # Otherwise a second try would be told that the account exists, and get no link.
            if self.user:
                self.user.delete()
            raise
        except IntegrityError:
            if not User.objects.filter(email=form.cleaned_data["email"]).exists():
                raise
            # The address was taken after the form was checked. Checking it again gives the usual answer.
            form.full_clean()
            if form.errors:
                return self.form_invalid(form)
            return super().form_valid(form)
