"""PostgreSQL, Redis and an S3 server of our own, on free loopback ports."""

import logging
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import uuid
from contextlib import closing, suppress
from pathlib import Path

import boto3
import psycopg2
import redis

HOST = "127.0.0.1"
# Dummy keys, and no search for real ones.
AWS = {
    "AWS_ACCESS_KEY_ID": "test",
    "AWS_SECRET_ACCESS_KEY": "test",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
}


def free_port():
    with socket.create_server((HOST, 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, what, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s for {what}")
        time.sleep(0.1)
    return result


def postgresql_program(name):
    """Debian keeps the server's programs off the PATH."""
    versions = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    return shutil.which(name) or (str(versions[-1]) if versions else name)


class Service:
    def __init__(self):
        self.port = free_port()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()


class PostgreSQL(Service):
    def __init__(self, kept_in=None):
        """In a folder that is kept, it also waits for the disk, as a real one does."""
        super().__init__()
        self.kept = kept_in is not None
        self.settings = [] if self.kept else ["-c", "fsync=off"]
        self.folder = kept_in or Path(tempfile.mkdtemp(prefix="crowdscribe-postgresql-"))
        self.folder.mkdir(parents=True, exist_ok=True)
        self.options = {"cwd": self.folder, "stdout": subprocess.DEVNULL}
        if os.geteuid() == 0:  # It refuses to run as root.
            shutil.chown(self.folder, "nobody")
            self.options["user"] = "nobody"
        if not (self.folder / "data").exists():
            setup = ["-U", "crowdscribe", "--auth=trust", "--no-sync", "-E", "UTF8", "data"]
            command = [postgresql_program("initdb"), *setup, "--locale=C.UTF-8"]
            subprocess.run(command, check=True, **self.options)

    def start(self):
        command = [postgresql_program("postgres"), "-D", "data", "-h", HOST, "-p", str(self.port)]
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(
                [*command, "-k", "", *self.settings], stderr=log, **self.options
            )
        wait_until(self._answers, "PostgreSQL")

    def stop(self):
        """As abruptly as a crash: the next start replays its log."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()

    def __exit__(self, *_):
        self.process.send_signal(signal.SIGINT)
        self.process.wait()
        if not self.kept:
            shutil.rmtree(self.folder)

    def url(self, database="postgres"):
        return f"postgres://crowdscribe@{HOST}:{self.port}/{database}"

    def for_new_site(self):
        name = f"site_{uuid.uuid4().hex}"
        with closing(psycopg2.connect(self.url())) as server:
            server.autocommit = True
            server.cursor().execute(f"CREATE DATABASE {name}")
        return {"DATABASE_URL": self.url(name)}

    def _answers(self):
        with suppress(psycopg2.OperationalError), closing(psycopg2.connect(self.url())):
            return True


class Redis(Service):
    def start(self):
        command = ["redis-server", "--bind", HOST, "--port", str(self.port), "--save", ""]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        self.client = redis.Redis(HOST, self.port)
        wait_until(self._answers, "Redis")

    def stop(self):
        self.process.kill()
        self.process.wait()

    def for_new_site(self):
        self.client.flushall()
        return {"REDIS_URL": f"redis://{HOST}:{self.port}/0"}

    def _answers(self):
        with suppress(redis.ConnectionError):
            return self.client.ping()


class S3(Service):
    """moto, in this process. It keeps its files while it is stopped."""

    def start(self):
        from moto.server import ThreadedMotoServer

        logging.getLogger("werkzeug").setLevel(logging.CRITICAL)
        self.server = ThreadedMotoServer(HOST, self.port, verbose=False)
        self.server.start()
        self.endpoint = f"http://{HOST}:{self.port}"
        self.client = boto3.Session("test", "test", region_name="us-east-1").client(
            "s3", endpoint_url=self.endpoint
        )

    def stop(self):
        self.server.stop()

    def for_new_site(self):
        name = uuid.uuid4().hex
        self.client.create_bucket(Bucket=name)
        return AWS | {"CROWDSCRIBE_S3_BUCKET": name, "CROWDSCRIBE_S3_ENDPOINT": self.endpoint}
