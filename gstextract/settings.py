"""Everything an operator can set is read here, from the environment or `.env`. See docs/reference.md."""

from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
import platformdirs

from gstextract.secret import stored_secret_key
from verify.registry import read_providers

env = environ.Env()
if env.bool("GSTEXTRACT_READ_DOTENV", default=True):
    env.read_env(Path.cwd() / ".env", encoding="utf-8-sig")

# A wheel carries templates/ and static/ inside this package; a checkout has them beside it.
PACKAGE = Path(__file__).resolve().parent
ASSETS = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent

DATA_DIR = Path(env.str("GSTEXTRACT_DATA_DIR", "") or platformdirs.user_data_dir("gstextract")).expanduser()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
SECRET_KEY = env.str("GSTEXTRACT_SECRET_KEY", "") or stored_secret_key(DATA_DIR)
DEBUG = env.bool("GSTEXTRACT_DEBUG", default=False)

# The product

try:
    PROVIDERS = read_providers(env.ENVIRON)
except ValueError as mistake:
    raise SystemExit(str(mistake)) from None
PROVIDER_PATIENCE = env.float("GSTEXTRACT_PROVIDER_PATIENCE", default=120)
PROVIDER_LOW_BALANCE = env.int("GSTEXTRACT_PROVIDER_LOW_BALANCE", default=100)
VISITOR_PASTE_LIMIT = 50
VISITOR_DAILY_QUOTA = env.int("GSTEXTRACT_VISITOR_QUOTA", default=10)
SITE_DAILY_QUOTA = env.int("GSTEXTRACT_SITE_QUOTA", default=500)
DAILY_MISSES = 100
DAILY_UNREADABLE_UPLOADS = 20
WELCOME_CREDITS = env.int("GSTEXTRACT_WELCOME_CREDITS", default=25)
DAILY_WELCOMES_PER_ADDRESS = 3
API_RATE = env.int("GSTEXTRACT_API_RATE", default=600)
API_WAIT = 28.0
SERVER_THREADS = 24
RATE_WINDOW = 60.0  # the minute of every rate; waits after a failure are fractions of it
LEASE_SECONDS = 6.0

RAZORPAY_KEY = env.str("RAZORPAY_KEY", "")
RAZORPAY_SECRET = env.str("RAZORPAY_SECRET", "")
RAZORPAY_WEBHOOK_SECRET = env.str("RAZORPAY_WEBHOOK_SECRET", "")
RAZORPAY_URL = env.str("RAZORPAY_URL", "https://api.razorpay.com").rstrip("/")

# The public address

SITE_URL = env.str("GSTEXTRACT_SITE_URL", "").rstrip("/")
BASE_URL = SITE_URL or "http://127.0.0.1:8000"  # for links in mail
TRUSTED_PROXIES = env.int("GSTEXTRACT_TRUSTED_PROXIES") if env.str("GSTEXTRACT_TRUSTED_PROXIES", "") else None
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if SITE_URL:
    ALLOWED_HOSTS = [urlsplit(SITE_URL).hostname or ""]
    CSRF_TRUSTED_ORIGINS = [SITE_URL]
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_SSL_REDIRECT = SITE_URL.startswith("https:")
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'none'"],
        **{f"{kind}-src": ["'self'"] for kind in ("script", "style", "img", "connect")},
        "form-action": ["'self'"],
        "base-uri": ["'none'"],
        "frame-ancestors": ["'none'"],
    }
}

# Storage

DATABASE: dict[str, Any] = {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "gstextract.sqlite3"}
if env.str("DATABASE_URL", ""):
    DATABASE = env.db_url("DATABASE_URL")
if "sqlite" in DATABASE["ENGINE"]:
    DATABASE["ENGINE"] = "gstextract.sqlite"
    DATABASE["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=FAST",
    }
else:
    # A frozen process must not keep the money gate shut.
    DATABASE["OPTIONS"] = {
        "options": "-c idle_in_transaction_session_timeout=10s",
        "connect_timeout": 10,
        **DATABASE.get("OPTIONS", {}),
    }
DATABASES = {"default": {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True, **DATABASE}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

CACHES = {"default": env.cache_url_config(env.str("CACHE_URL", "") or "locmemcache://?max_entries=100000")}
# The local-memory cache counts exactly in the one-process default; several processes set CACHE_URL.
SILENCED_SYSTEM_CHECKS = ["django_ratelimit.E003", "django_ratelimit.W001"]
RATELIMIT_VIEW = "gstextract.errors.too_many_requests"

# Mail and accounts

EMAIL_URL = env.str("EMAIL_URL", "")
vars().update(env.email_url_config(EMAIL_URL or "consolemail://"))
EMAIL_TIMEOUT = 15
DEFAULT_FROM_EMAIL = env.str("GSTEXTRACT_FROM_EMAIL", f"GSTExtract <noreply@{ALLOWED_HOSTS[0]}>")

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "/"
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*", "password2*"]
ACCOUNT_EMAIL_VERIFICATION = "mandatory" if SITE_URL else "none"
ACCOUNT_LOGIN_ON_EMAIL_CONFIRMATION = True
ACCOUNT_EMAIL_SUBJECT_PREFIX = "[GSTExtract] "
ACCOUNT_ADAPTER = "gstextract.accounts.adapter.Adapter"
ACCOUNT_FORMS = {"reset_password": "gstextract.accounts.forms.ResetPasswordForm"}
# allauth's limit on confirmations skips the mail and still says that it was sent. The adapter's own says so.
ACCOUNT_RATE_LIMITS = {"confirm_email": None, "send_mail": "5/15m/key"}

# Django

INSTALLED_APPS = [
    "gstextract",
    "gstextract.accounts",
    "billing",
    "verify",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "csp",
    "django_htmx",
    "django_ratelimit",
]
MIDDLEWARE = [
    "gstextract.health.health_first",
    "gstextract.address.set_client_address",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "django_ratelimit.middleware.RatelimitMiddleware",
    "gstextract.errors.ExplainUnsentMail",
    "gstextract.errors.refuse_large_bodies",
    "gstextract.errors.redirect_whole_page",
]
ROOT_URLCONF = "gstextract.urls"
CSRF_FAILURE_VIEW = "gstextract.errors.stale_form"
DATA_UPLOAD_MAX_MEMORY_SIZE = 21 * 2**20
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["verify.templatetags.formats"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "verify.views.access.allowance",
            ],
        },
    }
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static"]
WHITENOISE_USE_FINDERS = True  # no collectstatic step
TIME_ZONE = "Asia/Kolkata"
USE_I18N = False
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django": {"handlers": [], "level": "ERROR"}, "waitress.queue": {"level": "ERROR"}},
}
