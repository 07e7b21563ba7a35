"""The site's own settings, on a scratch data folder, with jobs left for the tests to run."""

import atexit
import os
import shutil
import socket
import tempfile

# Tests never touch the services of a site whose settings are in this shell.
for name in ("REDIS_URL", "EMAIL_URL", "CROWDSCRIBE_URL", "CROWDSCRIBE_S3_BUCKET"):
    os.environ.pop(name, None)
os.environ["CROWDSCRIBE_DRAFTING_MODEL"] = "off"  # The default would download gigabytes.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # As the command sets it.
# Nothing may reach the real Prolific. This port is ours, and refuses every connection.
_no_prolific = socket.socket()
_no_prolific.bind(("127.0.0.1", 0))
os.environ["CROWDSCRIBE_PROLIFIC_URL"] = "http://{}:{}".format(*_no_prolific.getsockname())
os.environ["DATABASE_URL"] = os.environ.get("CROWDSCRIBE_TEST_DATABASE_URL", "")
os.environ["CROWDSCRIBE_DATA_DIR"] = scratch = tempfile.mkdtemp(prefix="crowdscribe-tests-")
atexit.register(shutil.rmtree, scratch, ignore_errors=True)

from crowdscribe.platform.settings import *  # noqa: E402, F403
from crowdscribe.platform.settings import DATA_DIR, DATABASES  # noqa: E402

del os.environ["DATABASE_URL"]  # Commands that tests start get a folder of their own.
JOBS_INLINE = True
WHITENOISE_AUTOREFRESH = True  # Or each test client would first list every static file.
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, as in real use: a database in memory locks differently between threads.
    DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "tests.sqlite3"}
