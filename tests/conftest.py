import freezegun
import pytest
from django.core.cache import cache
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis

from tests.fakes.razorpay import Razorpay
from tests.fakes.registry import Registry
from tests.fakes.smtp import HOST, MailServer
from tests.helpers import database_url, member
from tests.processes import Install

hypothesis.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
hypothesis.load_profile("seeded")
# By default, code near the top of a thread sees the real clock; the dispatcher must see the frozen one.
freezegun.configure(default_ignore_list=["_pytest.terminal.", "_pytest.runner.", "execnet"])


@pytest.fixture(autouse=True)
def no_bursts_carried_over():
    cache.clear()


@pytest.fixture
def fakes():
    """Starts fake providers, and stops them afterwards."""
    started = []

    def start(name="gstinapi_in"):
        started.append(Registry(name))
        return started[-1]

    yield start
    for fake in started:
        fake.kill()


@pytest.fixture
def registry(fakes, settings, transactional_db):
    fake = fakes()
    settings.PROVIDERS = [fake.config()]
    return fake


@pytest.fixture
def razorpay(settings, transactional_db):
    fake = Razorpay()
    for name, value in fake.environment().items():
        setattr(settings, name, value)
    yield fake
    fake.kill()


@pytest.fixture
def smtp(settings):
    """Django's mail goes to this server. For a separate process, pass on `smtp.environment()`."""
    server = MailServer()
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST = HOST
    settings.EMAIL_PORT = server.port
    yield server
    server.stop()


@pytest.fixture
def owner(transactional_db):
    return member(credits=100)


@pytest.fixture
def stranger(transactional_db):
    return member("stranger@example.com", credits=100)


@pytest.fixture
def install(tmp_path):
    """A separate installation, with an empty data folder."""
    separate = Install(tmp_path / "data")
    yield separate
    separate.stop()


@pytest.fixture
def shared(registry, settings):
    """Processes that share the test's database, secret key and fake provider."""
    same = Install(settings.DATA_DIR, DATABASE_URL=database_url(), **registry.environment())
    yield same
    same.stop()


@pytest.fixture
def public(settings):
    """What GSTEXTRACT_SITE_URL changes about accounts."""
    settings.SITE_URL = "https://gst.example.com"
    settings.ACCOUNT_EMAIL_VERIFICATION = "mandatory"
