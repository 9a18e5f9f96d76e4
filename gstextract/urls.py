from allauth.account.decorators import secure_admin_login
from django.contrib import admin
from django.urls import include, path
from django.views.generic import RedirectView

from gstextract import shop
from gstextract.accounts import email_change
from gstextract.accounts import views as accounts
from gstextract.accounts.signup import SignupView
from gstextract.dashboard import keys, statement, views
from gstextract.staff import overview

# The admin signs in through allauth, and so shares its throttling.
admin.site.login = secure_admin_login(admin.site.login)  # type: ignore[method-assign]

urlpatterns = [
    path("", include("verify.urls")),
    path("dashboard/", views.dashboard, name="dashboard"),
    path("dashboard/runs/", views.past_runs, name="runs"),
    path("dashboard/statement/", statement.statement, name="statement"),
    path("dashboard/statement.csv", statement.download, name="statement_csv"),
    path("dashboard/statement/<int:pk>/", statement.line, name="statement_line"),
    path("dashboard/keys/", keys.create, name="create_key"),
    path("dashboard/keys/<int:pk>/revoke/", keys.revoke, name="revoke_key"),
    path("buy/", shop.buy, name="buy"),
    path("buy/return/", shop.callback, name="payment_callback"),
    path("buy/webhook/", shop.webhook, name="payment_webhook"),
    path("accounts/delete/", accounts.delete_account, name="delete_account"),
    # Ahead of allauth's, so that they take the place of its pages at the same addresses.
    path("accounts/signup/", SignupView.as_view(), name="account_signup"),
    path("accounts/email/", email_change.ask, name="account_email"),
    path("accounts/email/cancel/", email_change.cancel, name="cancel_email_change"),
    path("accounts/email/confirm/<token>/", email_change.confirm, name="confirm_email_change"),
    path("accounts/", include("allauth.urls")),
    path("favicon.ico", RedirectView.as_view(url="/static/gstextract/icon.svg"), name="favicon"),
    path("admin/overview/", admin.site.admin_view(overview.overview), name="overview"),
    path("admin/", admin.site.urls),
]
handler400 = "gstextract.errors.bad_request"
handler403 = "gstextract.errors.forbidden"
handler404 = "gstextract.errors.not_found"
handler500 = "gstextract.errors.server_error"
