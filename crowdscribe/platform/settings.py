"""Django's settings. What an installation may change comes from the environment."""

from pathlib import Path
from urllib.parse import urlsplit

import django_stubs_ext
import environ

from crowdscribe.errors import InputError
from crowdscribe.platform import data_folder
from crowdscribe.platform.static_version import static_version

django_stubs_ext.monkeypatch()  # Lets classes such as ModelForm take type arguments.

env = environ.Env()


def _address(name: str, *schemes: str) -> str:
    """The message leaves the value out, as it may hold a password."""
    address: str = env.str(name, "").strip().rstrip("/")
    starts = tuple(f"{scheme}://" for scheme in schemes)
    if address and not address.startswith(starts):
        raise InputError(f"{name} must start with {' or '.join(starts)}")
    return address


PACKAGE_DIR = Path(__file__).resolve().parent.parent
DATA_DIR = data_folder.prepare(Path(env.str("CROWDSCRIBE_DATA_DIR", "") or "crowdscribe-data"))

SECRET_KEY = env.str("CROWDSCRIBE_SECRET_KEY", "") or data_folder.secret_key(DATA_DIR)
PUBLIC_URL = _address("CROWDSCRIBE_URL", "https", "http")
if urlsplit(PUBLIC_URL).path:
    raise InputError("CROWDSCRIBE_URL may have no path: give the site a host name of its own")
ALLOWED_HOSTS = ["127.0.0.1", "localhost"]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if PUBLIC_URL.startswith("https:"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_SSL_HOST = urlsplit(PUBLIC_URL).netloc
    SECURE_REDIRECT_EXEMPT = ["^healthz$", "^metrics$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    # Subdomains and browsers' preload lists are for the domain's owner to promise, in the proxy.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
LIVE_URL = _address("CROWDSCRIBE_LIVE_URL", "https", "http")
TRUSTED_PROXIES: str = env.str("CROWDSCRIBE_PROXIES", "") or "127.0.0.1"
PROLIFIC_URL = _address("CROWDSCRIBE_PROLIFIC_URL", "https", "http") or "https://api.prolific.com"
METRICS_TOKEN: str = env.str("CROWDSCRIBE_METRICS_TOKEN", "")

INSTALLED_APPS = [
    "crowdscribe.apps.accounts",
    "crowdscribe.apps.jobs",
    "crowdscribe.apps.corpus",
    "crowdscribe.apps.hits",
    "crowdscribe.apps.prolific",
    "crowdscribe.apps.consensus",
    "crowdscribe.apps.privacy",
    "crowdscribe.apps.review",
    "crowdscribe.apps.editor",
    "crowdscribe.apps.experiments",
    "crowdscribe.apps.events",
    "crowdscribe.apps.exchange",
    "crowdscribe.apps.erasure",
    "crowdscribe.apps.api",
    "crowdscribe.apps.demo",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "django_htmx",
    "ninja",  # for its copy of Swagger UI
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "crowdscribe.platform.middleware.log_requests",
    "crowdscribe.platform.middleware.protective_headers",
    "crowdscribe.platform.resubmission.ActOnce",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "crowdscribe.apps.accounts.signing_in.mark_known_browsers",
    "crowdscribe.platform.middleware.refuse_unreadable_requests",
    "crowdscribe.platform.middleware.RequireSignIn",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "crowdscribe.platform.middleware.AskToWait",
]
ROOT_URLCONF = "crowdscribe.platform.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [PACKAGE_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.i18n",
                "django.templatetags.static",
                "crowdscribe.platform.pages.charts",
                "crowdscribe.platform.pages.navigation",
                "crowdscribe.platform.pages.template_filters",
            ],
        },
    }
]
FORM_RENDERER = "crowdscribe.platform.pages.form_renderer.FormRenderer"

if _address("DATABASE_URL", "postgres", "postgresql", "sqlite"):
    DATABASES = {"default": env.db_url("DATABASE_URL")}
else:
    DATABASES = {
        "default": {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "database.sqlite3"}
    }
DATABASES["default"] |= {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # IMMEDIATE makes a writer wait its turn, where the default would fail it halfway through.
    DATABASES["default"]["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
        # With any limit, ANALYZE keeps no sample values, which would outlast an erasure.
        # Mapping the file nearly halves the time of a query that reads a whole project.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON; "
        "PRAGMA analysis_limit=1000000000; PRAGMA mmap_size=2000000000",
    }
else:
    # Without these, a process waits for a vanished server as long as the system lets it.
    patience = {"connect_timeout": 5, "keepalives_idle": 30, "tcp_user_timeout": 60_000}
    DATABASES["default"]["OPTIONS"] = patience | DATABASES["default"].get("OPTIONS", {})
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

MEDIA_ROOT = DATA_DIR / "files"
STORAGES: dict[str, dict[str, object]] = {
    "default": {"BACKEND": "crowdscribe.platform.storage.AtomicFileStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
if bucket := env.str("CROWDSCRIBE_S3_BUCKET", ""):
    STORAGES["default"] = {
        "BACKEND": "crowdscribe.platform.bucket.BucketStorage",
        "OPTIONS": {
            "bucket_name": bucket,
            "endpoint_url": _address("CROWDSCRIBE_S3_ENDPOINT", "https", "http") or None,
            "location": env.str("CROWDSCRIBE_S3_PREFIX", "").strip("/"),
        },
    }
# Speech models are unpacked here, because pocketsphinx reads only local folders.
MODEL_CACHE_DIR = DATA_DIR / "unpacked-models"
# A name on the hub, "sphinx", "off" or a folder; with none, the best model for each language.
DRAFTING_MODEL: str = env.str("CROWDSCRIBE_DRAFTING_MODEL", "").strip()
if DRAFTING_MODEL not in ("sphinx", "off", "") and Path(DRAFTING_MODEL).expanduser().is_dir():
    DRAFTING_MODEL = str(Path(DRAFTING_MODEL).expanduser().resolve())
MAX_UPLOAD_BYTES = 2 * 1024**3
DATA_UPLOAD_MAX_MEMORY_SIZE = 2560 * 1024
DATA_UPLOAD_MAX_NUMBER_FILES = 1000
STATICFILES_DIRS = [PACKAGE_DIR / "static"]
STATIC_URL = f"/static/{static_version(*STATICFILES_DIRS)}/"
WHITENOISE_MAX_AGE = 24 * 3600  # Not for good: the version leaves out other packages' files.
WHITENOISE_USE_FINDERS = True

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["crowdscribe.apps.accounts.sessions.Backend"]
SESSION_ENGINE = "crowdscribe.apps.accounts.sessions"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "sign-in"
LOGIN_REDIRECT_URL = "projects"
PASSWORD_RESET_TIMEOUT = 24 * 3600
SENDS_MAIL = bool(_address("EMAIL_URL", "smtp+tls", "smtp+ssl", "smtp"))
if SENDS_MAIL:
    vars().update(env.email_url("EMAIL_URL"))
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL = env.str("CROWDSCRIBE_EMAIL_FROM", "") or f"crowdscribe@{ALLOWED_HOSTS[-1]}"
TIME_ZONE = "UTC"
LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("es", "Español")]
LOCALE_PATHS = [PACKAGE_DIR / "locale"]

# Commands turn this on, and run their own jobs with no broker.
JOBS_INLINE = False
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_DB_REUSE_MAX = 1000  # Connecting anew would cost more than most jobs do.
CELERY_WORKER_MAX_MEMORY_PER_CHILD = 1024**2  # kB. Past it, a process is replaced between jobs.
if _address("REDIS_URL", "redis", "rediss"):
    CELERY_BROKER_URL = env.str("REDIS_URL")
    CELERY_WORKER_PREFETCH_MULTIPLIER = 1
    # A request does not wait for a missing Redis: the scheduler sends its job later.
    CELERY_BROKER_TRANSPORT_OPTIONS = {
        "max_retries": 0,
        "socket_connect_timeout": 2,
        "socket_timeout": 5,
        "socket_keepalive": True,
        # An acknowledgement that failed to reach Redis would fill a worker's place for good.
        "ack_emulation": False,
    }
else:
    CELERY_BROKER_URL = "localhost"
    CELERY_BROKER_TRANSPORT = "crowdscribe.platform.folder_broker:Transport"
    CELERY_WORKER_PREFETCH_MULTIPLIER = 3

LOG_LEVEL: str = env.str("CROWDSCRIBE_LOG_LEVEL", "").upper() or "WARNING"
if LOG_LEVEL not in ("DEBUG", "INFO", "WARNING", "ERROR"):
    raise InputError("CROWDSCRIBE_LOG_LEVEL must be DEBUG, INFO, WARNING or ERROR")
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django.request": {"level": "ERROR"},
        "crowdscribe": {"level": LOG_LEVEL},
    },
}
