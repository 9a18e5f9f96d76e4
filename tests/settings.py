"""The real settings, cut off from the developer's own, with a three-second minute."""

import atexit
import os
import shutil
import tempfile

from tests.processes import OURS

if not os.environ.get("TEST_CHILD"):  # a process that a test starts is given its environment on purpose
    for name in [name for name in os.environ if name.startswith(OURS)]:
        del os.environ[name]
    os.environ["GSTEXTRACT_DATA_DIR"] = folder = tempfile.mkdtemp(prefix="gstextract-test-")
    os.environ["DATABASE_URL"] = os.environ.get("TEST_DATABASE_URL", "")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
os.environ["GSTEXTRACT_READ_DOTENV"] = "0"

from gstextract.settings import *  # noqa: F403
from gstextract.settings import DATA_DIR, DATABASES

if "sqlite" in DATABASES["default"]["ENGINE"]:  # a file, which threads and processes can share
    DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
RATE_WINDOW = float(os.environ.get("TEST_RATE_WINDOW", 3))
LEASE_SECONDS = float(os.environ.get("TEST_LEASE_SECONDS", 6))
