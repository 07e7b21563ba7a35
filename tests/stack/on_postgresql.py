"""`python -m tests.stack.on_postgresql ARGUMENTS` runs pytest on a PostgreSQL of its own."""

import os
import subprocess
import sys

from testkit.services import PostgreSQL

if __name__ == "__main__":
    with PostgreSQL() as server:
        environment = os.environ | {"CROWDSCRIBE_TEST_DATABASE_URL": server.url()}
        status = subprocess.call([sys.executable, "-m", "pytest", *sys.argv[1:]], env=environment)
    sys.exit(status)
