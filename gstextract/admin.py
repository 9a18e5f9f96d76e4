from allauth.account import admin as allauth_admin
from django.contrib import admin

from gstextract.staff import money, payments, people, registry  # noqa: F401 - they register themselves

# allauth's page would let staff give anyone's account an address of their own, and then reset its password.
admin.site.unregister(allauth_admin.EmailAddress)

admin.site.site_header = admin.site.site_title = "GSTExtract staff"
admin.site.index_template = "staff/index.html"
admin.site.enable_nav_sidebar = False  # the lists need the width
