"""HTTP to a provider: pooled, bounded in time and size, and following no redirects."""

import json
import os
import time
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple

import requests
from requests.adapters import HTTPAdapter
from urllib3.exceptions import HTTPError, NewConnectionError

from verify.registry.answers import Failure, Fault

CONNECT_SECONDS = 5.0
MAX_BYTES = 4 * 2**20
FAULTS = {401: Fault.KEY, 403: Fault.KEY, 402: Fault.CREDIT, 429: Fault.RATE}


class Response(NamedTuple):
    status: int
    headers: Any
    body: Any  # None unless it is JSON

    def failure(self) -> Failure:
        """What a reply means when the adapter recognises nothing in it."""
        if self.status == 200:
            return Failure(Fault.BAD, "an unrecognised reply", maybe_billed=True)
        fault = FAULTS.get(self.status, Fault.DOWN if self.status >= 500 else Fault.BAD)
        return Failure(fault, f"HTTP {self.status}", seconds_from(self.headers.get("retry-after")))


def seconds_from(retry_after: Any) -> float | None:
    text = str(retry_after).strip()
    try:
        if text.replace(".", "", 1).isdigit():
            return min(float(text), 3600)
        return min(max((parsedate_to_datetime(text) - datetime.now(UTC)).total_seconds(), 0), 3600)
    except (TypeError, ValueError):
        return None


class Transport:
    def __init__(self, url: str, connections: int, seconds: float) -> None:
        self.url, self.seconds = url, seconds
        # A Session would add cookies and redirects, and read these settings again for every call.
        self.pool = HTTPAdapter(pool_maxsize=connections)
        self.proxies = requests.utils.get_environ_proxies(url)
        self.verify = os.environ.get("REQUESTS_CA_BUNDLE") or True

    def call(self, path: str, headers: dict[str, str], body: Any = None) -> Response:
        """A POST if there is a body, otherwise a GET."""
        request = requests.PreparedRequest()
        request.method, request.url = "GET" if body is None else "POST", self.url + path
        request.prepare_headers({"User-Agent": "GSTExtract", "Accept": "application/json", **headers})
        if body is not None:
            request.prepare_body(None, None, json=body)
        deadline, content = time.monotonic() + self.seconds, b""
        try:
            timeout = (CONNECT_SECONDS, self.seconds)
            with self.pool.send(request, True, timeout, self.verify, None, self.proxies) as response:
                # read1 returns whatever has come, so a reply that drips cannot outstay the deadline.
                while part := response.raw.read1(2**16, decode_content=True):
                    content += part
                    if len(content) > MAX_BYTES:
                        raise Failure(Fault.BAD, "an oversized reply", maybe_billed=True)
                    if time.monotonic() > deadline:
                        raise Failure(Fault.DOWN, "no reply in time", maybe_billed=True)
        except (requests.RequestException, HTTPError, OSError) as error:
            cause = getattr(error.args[0], "reason", None) if error.args else None
            if isinstance(error, requests.ConnectTimeout) or isinstance(cause, NewConnectionError):
                raise Failure(Fault.DOWN, "no connection") from None
            raise Failure(Fault.DOWN, f"no reply ({type(error).__name__})", maybe_billed=True) from None
        try:
            return Response(response.status_code, response.headers, json.loads(content))
        except (ValueError, RecursionError):
            return Response(response.status_code, response.headers, None)
