from importlib import import_module

from django.apps import AppConfig


class SiteConfig(AppConfig):
    name = "gstextract"

    def ready(self) -> None:
        for module in ("checks", "accounts.joining", "dashboard.signals"):
            import_module(f"gstextract.{module}")
