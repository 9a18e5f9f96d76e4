"""Real `gstextract` processes, and a plain HTTP client for their pages."""

import os
import re
import socket
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryFile

import requests

ROOT = Path(__file__).parent.parent
OURS = ("GSTEXTRACT_", "GSTINAPI_", "SANDBOX_", "BATCH_", "RAZORPAY_", "DATABASE_URL", "CACHE_URL", "EMAIL_URL")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, seconds=60, every=0.02):
    for _ in range(int(seconds / every)):
        if result := condition():
            return result
        time.sleep(every)
    raise AssertionError(f"Still not so after {seconds} seconds")


class Install:
    """One installation: a data folder and its settings."""

    def __init__(self, folder, settings="tests.settings", **environment):
        self.folder, self.processes = Path(folder), []
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(OURS)}
        fixed = {"GSTEXTRACT_DATA_DIR": str(folder), "GSTEXTRACT_READ_DOTENV": "0", "TEST_CHILD": "1"}
        self.environment = inherited | fixed | {"DJANGO_SETTINGS_MODULE": settings} | environment

    def command(self, arguments):
        return [sys.executable, str(ROOT / "manage.py"), *map(str, arguments)]

    def run(self, *arguments, check=True, input=None, **environment):
        options = {"capture_output": True, "encoding": "utf-8", "timeout": 600, "input": input}
        done = subprocess.run(self.command(arguments), env=self.environment | environment, **options)
        assert not (check and done.returncode), done.stdout + done.stderr
        return done

    def start(self, *arguments, **environment):
        log = TemporaryFile()  # noqa: SIM115
        process = subprocess.Popen(self.command(arguments), env=self.environment | environment, stdout=log, stderr=log)
        process.output = lambda: os.pread(log.fileno(), 10**7, 0).decode(errors="replace")
        self.processes.append(process)
        return process

    def serve(self, port=0, **environment):
        process = self.start("serve", "--port", port, **environment)

        def address():
            assert process.poll() is None, process.output()
            return re.search(r"Serving at (\S+)/", process.output())

        process.url = wait_until(address)[1]
        return process

    def stop(self):
        for process in self.processes:
            process.kill()
            process.wait()


class Visitor(requests.Session):
    def __init__(self, url):
        super().__init__()
        self.url, self.trust_env = url, False

    def request(self, method, url, **options):
        return super().request(method, url if url.startswith("http") else self.url + url, **{"timeout": 300} | options)

    def send_form(self, path, files=None, allow_redirects=True, **data):
        if "csrftoken" not in self.cookies:
            self.get("/")
        data["csrfmiddlewaretoken"] = self.cookies["csrftoken"]
        return self.post(path, data=data, files=files, allow_redirects=allow_redirects)

    def sign_up(self, email, password="a long made-up phrase"):
        page = self.send_form("/accounts/signup/", email=email, password1=password, password2=password)
        assert "Sign out" in page.text, page.text
        return self
