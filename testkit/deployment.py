"""A site as real processes: `crowdscribe serve`, or the commands of docker-compose.yml."""

import json
import os
import re
import shlex
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import yaml

from testkit.http_browser import Browser
from testkit.services import HOST, free_port, wait_until

ROOT = Path(__file__).resolve().parents[1]
COMPOSED = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
OF_ANOTHER_SITE = ("CROWDSCRIBE_", "AWS_", "DJANGO_", "DATABASE_URL", "REDIS_URL", "EMAIL_URL")
METRICS_TOKEN = "for tests"


def _processes():
    table = subprocess.check_output(["ps", "-A", "-o", "ppid=,pid=,pgid="], text=True)
    return (map(int, line.split()) for line in table.splitlines())


class Site:
    """A data folder and settings, on which commands run."""

    def __init__(self, folder, settings=()):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.data_dir = self.folder / "data"
        self.settings = dict(settings)
        self.launch = [sys.executable, "-m", "crowdscribe"]
        self.port = free_port()
        self.role = "serve"
        self.processes = {}

    def environment(self, role=None):
        ours = {k: v for k, v in os.environ.items() if not k.startswith(OF_ANOTHER_SITE)}
        return ours | {
            "CROWDSCRIBE_DATA_DIR": str(self.data_dir),
            "CROWDSCRIBE_METRICS_TOKEN": METRICS_TOKEN,
            "CROWDSCRIBE_LOG_LEVEL": "INFO",
            "CROWDSCRIBE_DRAFTING_MODEL": "off",  # The default would download gigabytes.
            "CROWDSCRIBE_PROLIFIC_URL": f"http://{HOST}:{self.port}/no-prolific",
            "OPENBLAS_NUM_THREADS": "1",
            "PYTHONPATH": str(ROOT),
            "PORT": str(self.port),
            **self.settings,
        }

    def run(self, *arguments, check=True):
        return self._run([*self.launch, *map(str, arguments)], check)

    def call(self, function, *arguments):
        """Run "module:function" in a process that has this site open. Values travel as JSON."""
        command = [sys.executable, "-m", "testkit.inside_site", function, json.dumps(arguments)]
        return json.loads(self._run(command, True).stdout)

    def _run(self, command, check):
        options = {"env": self.environment(), "cwd": self.folder, "encoding": "utf-8"}
        result = subprocess.run(command, capture_output=True, **options)
        assert not (check and result.returncode), result.stderr
        return result

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for role in list(self.processes):
            self.kill(role)

    def start(self):
        self.start_role(self.role)
        self.wait_for_web()

    def arguments(self, role):
        return role.split()

    def start_role(self, role):
        with (self.folder / f"{role}.log").open("a") as log:
            self.processes[role] = subprocess.Popen(
                [*self.launch, *self.arguments(role)],
                env=self.environment(role),
                cwd=self.folder,
                stdout=log,
                stderr=log,
                process_group=0,
            )

    def kill(self, role):
        process = self.processes.pop(role)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    def launched_workers(self):
        """The ids of the workers that `serve` started, each the head of a process group."""
        serve = self.processes["serve"].pid
        return [pid for parent, pid, group in _processes() if parent == serve and pid == group]

    def web_processes(self):
        """The ids of those that serve its pages. Their parent is the one that replaces them."""
        serve = self.processes["serve"].pid
        own = {pid: parent for parent, pid, group in _processes() if group == serve}
        return [pid for pid, parent in own.items() if own.get(parent) == serve]

    def wait_for_web(self):
        def ready():
            ended = [role for role, process in self.processes.items() if process.poll() is not None]
            assert not ended, self.logs()
            return self.browser().answers("/healthz")

        wait_until(ready, "the site to start")

    def browser(self, cookies=()):
        return Browser(self.port, cookies)

    def logs(self):
        return "".join(log.read_text() for log in sorted(self.folder.glob("*.log")))

    def setup_link(self):
        return re.search(r"/setup/\w+/", self.logs())[0]

    def metrics(self):
        key = {"Authorization": f"Bearer {METRICS_TOKEN}"}
        lines = self.browser().request("GET", "/metrics", headers=key).text.splitlines()
        return {line.split()[0]: float(line.split()[1]) for line in lines if line[0] != "#"}

    def jobs(self, *statuses, queues=("short", "long", "bulk", "model")):
        counts = self.metrics()
        names = (f'crowdscribe_jobs{{queue="{q}",status="{s}"}}' for q in queues for s in statuses)
        return int(sum(counts[name] for name in names))


class Composed(Site):
    """Each role has a data folder of its own, as it would in its container."""

    ROLES = ["web", "scheduler", "short-worker", "worker", "worker.2"]

    def __init__(self, folder, settings, roles=ROLES):
        super().__init__(folder, {"CROWDSCRIBE_SECRET_KEY": os.urandom(32).hex(), **settings})
        self.roles = roles
        self.live_port = free_port()

    def environment(self, role=None):
        own = {"CROWDSCRIBE_DATA_DIR": str(self.folder / (role or "data")), "C_FORCE_ROOT": "1"}
        port = {"PORT": str(self.live_port)} if role == "live" else {}
        return super().environment() | own | port

    def arguments(self, role):
        _, *arguments = shlex.split(self._service(role)["command"])
        return [HOST if argument == "0.0.0.0" else argument for argument in arguments]

    def start(self):
        for role in self.roles:  # All at once, as Docker starts them.
            self.start_role(role)
        self.wait_for_web()
        for role in self.roles:
            wait_until(lambda role=role: self.is_healthy(role), f"{role} to be healthy")

    def is_healthy(self, role):
        check = self._service(role)["healthcheck"]["test"].replace("$$", "$")
        path = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
        options = {"env": self.environment(role) | path, "stderr": subprocess.DEVNULL}
        return subprocess.call(check, shell=True, **options) == 0

    def _service(self, role):
        return COMPOSED[role.partition(".")[0]]
