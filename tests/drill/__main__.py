"""Transcribers and an experiment at work while the site's parts are killed. Nothing may be lost."""

import argparse
import shutil
import signal
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from testkit.deployment import Composed, Site
from testkit.services import S3, PostgreSQL, Redis, wait_until
from tests.drill import faults, model_queue
from tests.drill.crowd import Crowd
from tests.drill.material import write_study

STARTED = time.monotonic()


def say(line):
    print(f"{time.monotonic() - STARTED:4.0f} s  {line}", flush=True)


def prepare(site, study):
    files = [study / "answers.tsv", "--audio", study / "audio", "--gold", study / "gold.tsv"]
    site.run("import", "study", *files)
    return site.call("tests.drill.scene:set_up")


def drill(site, plan, study, expected):
    """Returns what went wrong."""
    crowd = Crowd(site, **prepare(site, study))
    with site, crowd:
        for fault in plan:
            # Each fault gets a share of the answers, and strikes in the middle of them.
            if fault.needs_job:
                wait_until(lambda: faults.job_is_running(site), "a job to interrupt")
            crowd.go_on(crowd.wanted // (len(plan) + 1))
            say(f"  {fault.name}")
            fault.strike()
        crowd.finish()
        wait_until(lambda: site.jobs("queued", "running", "waiting") == 0, "the jobs", 600)
    found = site.call("tests.drill.verdict:examine", crowd.acknowledged, expected)
    say(
        f"  {len(crowd.acknowledged)} answers acknowledged, {crowd.failures} requests failed; "
        f"{found['jobs']} jobs, {found['killed']} killed, {found['cut_off']} cut off"
    )
    if not (crowd.failures and found["killed"]):
        found["problems"].append("the faults hit nothing, so this run shows nothing")
    return found["problems"]


def set_ups(folder, services):
    embedded = Site(folder / "embedded")
    yield "embedded", embedded, faults.of_embedded(embedded)
    database, broker, storage = map(services.enter_context, (PostgreSQL(), Redis(), S3()))
    settings = database.for_new_site() | broker.for_new_site() | storage.for_new_site()
    stack = Composed(folder / "full-stack", settings)
    yield "full-stack", stack, faults.of_full_stack(stack, database, broker, storage)


def drill_set_ups(folder, options):
    study = write_study(folder / "study")
    say("An undisturbed run")
    calm = Site(folder / "undisturbed")
    prepare(calm, study)
    expected = calm.call("tests.drill.verdict:undisturbed")
    problems = []
    with ExitStack() as services:
        for name, site, plan in set_ups(folder, services):
            if options.only in (None, name):
                say(f"The {name} set-up")
                if options.break_guard:
                    site.launch = [sys.executable, "-m", "tests.drill.broken_guard"]
                try:
                    problems += [f"{name}: {each}" for each in drill(site, plan, study, expected)]
                except TimeoutError as error:
                    problems.append(f"{name}: {error}")
    return problems


def drill_model_queue(folder):
    say("The model queue")
    expected = model_queue.undisturbed(folder / "models-undisturbed")
    try:
        return model_queue.drill(folder / "models", expected, say)
    except TimeoutError as error:
        return [error]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["embedded", "full-stack", "model-queue"])
    parser.add_argument(
        "--break-guard",
        action="store_true",
        help="let a repeated submit count again, to show that the drill can fail",
    )
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("Stopped."))  # The servers stop with us.
    folder = Path(tempfile.mkdtemp(prefix="crowdscribe-drill-"))
    problems = [] if options.only == "model-queue" else drill_set_ups(folder, options)
    if options.only in (None, "model-queue"):
        problems += [f"model-queue: {each}" for each in drill_model_queue(folder)]
    if problems:
        sys.exit("\n".join(["FAILED", *problems, f"The logs are in {folder}"]))
    shutil.rmtree(folder)
    say("Nothing was lost.")


if __name__ == "__main__":
    main()
