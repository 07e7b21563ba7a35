"""Commands that run the site: `serve` for everything, and one for each role."""

import threading
from contextlib import nullcontext

import click

# Models can be imported only once `open_site` has set Django up, so each command does its own.
HOST = "127.0.0.1"
QUEUES = ["short", "long", "bulk", "model"]

port_option = click.option(
    "--port",
    type=click.IntRange(0, 65535),
    envvar="PORT",
    default=8000,
    help="The default is $PORT, or else 8000.",
)


def _announce(address: str) -> None:
    from django.conf import settings

    from crowdscribe.apps.accounts import first_administrator

    address = settings.PUBLIC_URL or address
    click.echo(f"crowdscribe is at {address}/ with its data in {settings.DATA_DIR}", err=True)
    if first_administrator.is_needed():
        link = address + first_administrator.link()
        click.echo(f"Make the first administrator with this one-time link: {link}", err=True)


@click.command("serve")
@click.option("--demo", is_flag=True, help="Add three projects of synthetic speech to explore.")
@port_option
def serve_command(demo: bool, port: int) -> None:
    """Run the site, its Celery workers and the scheduler on 127.0.0.1."""
    from crowdscribe.platform.startup import open_site

    open_site()
    from crowdscribe.apps.demo.project import open_demo
    from crowdscribe.platform.launcher import run_everything
    from crowdscribe.platform.roles import listen

    listener = listen(HOST, port)
    credentials = open_demo() if demo else None
    _announce(f"http://{HOST}:{listener.getsockname()[1]}")
    if credentials:
        click.echo(
            "For the demo, sign in as {} with the password {}".format(*credentials), err=True
        )
    click.echo("Stop with Ctrl-C.", err=True)
    run_everything(listener)


@click.command("web")
@click.option("--host", default=HOST, show_default=True, help="The address to listen on.")
@port_option
def web_command(host: str, port: int) -> None:
    """Run only the web server, for a deployment."""
    from crowdscribe.platform.startup import open_site

    open_site()
    from crowdscribe.platform.roles import listen, run_web

    listener = listen(host, port)
    _announce(f"http://{host}:{listener.getsockname()[1]}")
    run_web(listener)


@click.command("worker")
@click.option(
    "--queue",
    "queues",
    type=click.Choice(QUEUES),
    multiple=True,
    default=QUEUES,
    help="Take jobs from this queue; may be repeated. The default is all four.",
)
@click.option(
    "--concurrency",
    type=click.IntRange(1),
    help="Jobs at a time. The default is one for each core, or one with `--queue model` alone, "
    "where each holds a copy of the model.",
)
@click.option("--follow-launcher", is_flag=True, hidden=True)
def worker_command(queues: tuple[str, ...], concurrency: int | None, follow_launcher: bool) -> None:
    """Run only a Celery worker, for a deployment."""
    from crowdscribe.platform.startup import open_site

    open_site()
    from crowdscribe.platform import launcher, roles

    if follow_launcher:
        launcher.follow_launcher()
    others = [queue for queue in queues if queue != "model"]
    if not others:
        roles.run_worker(["model"], concurrency or 1)
        return
    with launcher.beside_a_model_worker() if "model" in queues else nullcontext():
        roles.run_worker(others, concurrency or launcher.cores())


@click.command("scheduler")
def scheduler_command() -> None:
    """Run only the scheduler, which sends lost jobs again and expires claims."""
    from crowdscribe.platform.startup import open_site

    open_site()
    from crowdscribe.platform.roles import run_scheduler

    run_scheduler(threading.Event())
