"""The real settings, with the baseline's page added."""

from gstextract.settings import *  # noqa: F403

ROOT_URLCONF = "tests.benchmarks.baseline"
RATELIMIT_ENABLE = False  # one user stands in for many
