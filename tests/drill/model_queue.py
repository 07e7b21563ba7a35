"""The smallest Whisper drafts and is fine-tuned, and its worker is killed during each."""

import json
import sqlite3
import sys
from contextlib import closing

from testkit.deployment import Site
from testkit.services import wait_until

TINY = {"CROWDSCRIBE_DRAFTING_MODEL": "openai/whisper-tiny"}
MODEL_WORKER = "worker --queue=model"
OTHERS = ["scheduler", "worker --queue=short --queue=long --queue=bulk --concurrency=1"]
DRAFTING, TRAINING = "corpus.draft_lane", "adaptation.fine_tune"
STEPS_BEFORE_THE_KILL = 3


def undisturbed(folder):
    return Site(folder, TINY).call("tests.drill.model_scene:undisturbed")


def drill(folder, expected, say):
    """Returns what went wrong."""
    site, steps_seen = Site(folder, TINY), []
    site.call("tests.drill.model_scene:set_up")
    site.launch = [sys.executable, "-m", "tests.drill.short_turns"]

    def column(query, *values):
        with closing(sqlite3.connect(site.data_dir / "database.sqlite3", timeout=60)) as database:
            return [row[0] for row in database.execute(query, values)]

    def steps():
        [curves] = column("SELECT training FROM adaptation_experiment")
        return len(json.loads(curves).get("gold", {}).get("losses", []))

    def kill_during(kind, is_under_way):
        running = "SELECT id FROM jobs_job WHERE kind = ? AND status = 'running'"
        interrupted = []
        while not interrupted:  # A kill between two turns would show nothing.
            wait_until(lambda: is_under_way() and column(running, kind), kind, 600)
            site.kill(MODEL_WORKER)
            interrupted = column(running, kind)
            site.start_role(MODEL_WORKER)
        say(f"  SIGKILL to the model worker, during {kind}")

    def has_ended():
        steps_seen.append(steps())
        return not column(
            "SELECT id FROM jobs_job WHERE status IN ('queued', 'running', 'waiting')"
        )

    try:
        for role in (*OTHERS, MODEL_WORKER):
            site.start_role(role)
        kill_during(DRAFTING, lambda: column("SELECT clip_id FROM corpus_draft"))
        kill_during(TRAINING, lambda: steps() >= STEPS_BEFORE_THE_KILL)
        wait_until(has_ended, "the jobs", 600)
    finally:
        site.__exit__()
    problems = column("SELECT kind || ' failed. ' || error FROM jobs_job WHERE status != 'done'")
    if min(steps_seen) < STEPS_BEFORE_THE_KILL - 1:
        problems.append("training began again, and not from its checkpoint")
    found = site.call("tests.drill.model_scene:results") if not problems else {}
    problems += [
        f"the {name} differ from an undisturbed run's"
        for name, result in found.items()
        if result != expected[name]
    ]
    return problems
