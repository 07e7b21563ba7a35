import click


@click.command("live")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    envvar="PORT",
    default=8001,
    help="The default is $PORT, or else 8001.",
)
def live_command(host: str, port: int) -> None:
    """Run only the sockets of live events, for a deployment. Run exactly one."""
    from crowdscribe.platform.startup import open_site

    open_site()
    import uvicorn

    from crowdscribe.apps.events.live.application import live_role
    from crowdscribe.apps.events.live.sockets import MAX_MESSAGE_BYTES
    from crowdscribe.platform.roles import listen

    listener = listen(host, port)
    click.echo(f"Live events are at http://{host}:{listener.getsockname()[1]}/", err=True)
    config = uvicorn.Config(
        live_role(),
        lifespan="off",
        log_config=None,
        access_log=False,
        timeout_graceful_shutdown=3,
        server_header=False,
        ws_max_size=MAX_MESSAGE_BYTES,
        ws_per_message_deflate=False,
    )
    uvicorn.Server(config).run([listener])
