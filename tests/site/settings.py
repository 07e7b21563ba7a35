"""The site's own settings, on a scratch data folder, with jobs left for the tests to run."""

import atexit
import os
import shutil
import tempfile

os.environ["CROWDSCRIBE_DATA_DIR"] = scratch = tempfile.mkdtemp(prefix="crowdscribe-tests-")
atexit.register(shutil.rmtree, scratch, ignore_errors=True)

from crowdscribe.platform.settings import *  # noqa: E402, F403
from crowdscribe.platform.settings import DATA_DIR, DATABASES  # noqa: E402

JOBS_INLINE = True
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, as in real use: a database in memory locks differently between threads.
    DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "tests.sqlite3"}
