import os
import sys

from django.core.management import execute_from_command_line

USAGE = """usage: gstextract COMMAND [--help]

  serve            serve the site and run the dispatcher
  work             run the dispatcher alone
  verify           check a list or register, and print CSV
  grant            grant credits to an account
  apikey           print a new API key
  providers        try the registry providers, Razorpay and mail
  audit            check the database and the money rules
  backup           copy the SQLite database
  createsuperuser  make a staff account

`gstextract help` lists Django's own commands too."""


def main() -> None:
    if sys.argv[1:] in ([], ["-h"], ["--help"]):
        print(USAGE)
        return
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "gstextract.settings")
    execute_from_command_line()
