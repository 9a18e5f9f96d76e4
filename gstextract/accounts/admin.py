import allauth.account.admin  # noqa: F401 - it registers what is removed below
from allauth.account.models import EmailAddress
from django.contrib import admin

# An address changes only when its account's holder confirms the new one.
admin.site.unregister(EmailAddress)
