import select
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError
from django.core.wsgi import get_wsgi_application
from waitress.server import create_server

from gstextract.housekeeping import working
from gstextract.management.common import open_database, refuse_if_unsafe, tune_interpreter, until_told_to_stop

LOOPBACK = ("127.0.0.1", "localhost", "::1")


class Command(BaseCommand):
    help = "Serves the site and runs the dispatcher. Creates and migrates the database as needed."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        if host not in LOOPBACK and not settings.SITE_URL:
            raise CommandError(f"Serving on {host} opens the site to others, so it needs GSTEXTRACT_SITE_URL.")
        if not 0 <= port < 2**16:
            raise CommandError("--port must be from 0 to 65535.")
        refuse_if_unsafe()
        open_database()
        tune_interpreter()
        try:
            server = create_server(
                get_wsgi_application(),
                host=host,
                port=port,
                threads=settings.SERVER_THREADS,
                connection_limit=1000 if hasattr(select, "poll") else 400,
                asyncore_use_poll=True,
                max_request_body_size=10 * settings.DATA_UPLOAD_MAX_MEMORY_SIZE,
                clear_untrusted_proxy_headers=False,  # `gstextract.address` decides what to trust
                ident="",
            )
        except (OSError, ValueError) as error:
            raise CommandError(f"Cannot listen on {host}, port {port}: {error}. Try another --port.") from None
        local = f"http://{'[::1]' if host == '::1' else host}:{getattr(server, 'effective_port', port)}"
        settings.BASE_URL = settings.SITE_URL or local
        with until_told_to_stop(), working():
            providers = ", ".join(config.name for config in settings.PROVIDERS) or "none, so only samples are answered"
            self.stdout.write(f"Data: {settings.DATA_DIR}\nProviders: {providers}\nServing at {local}/")
            self.stdout.flush()
            server.run()
