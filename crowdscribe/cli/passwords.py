"""`crowdscribe reset-password`."""

import click

from crowdscribe.cli.serving import HOST, port_option
from crowdscribe.errors import InputError


@click.command("reset-password")
@click.argument("name", metavar="USER")
@port_option
def reset_password_command(name: str, port: int) -> None:
    """Print a link with which a user sets a new password. It works once, for 24 hours."""
    from crowdscribe.platform.startup import open_site

    open_site()
    from django.conf import settings

    from crowdscribe.apps.accounts.models import User
    from crowdscribe.apps.accounts.signing_in import reset_link

    user = User.objects.filter(username=name).first()
    if user is None:
        raise InputError(f"there is no user called {name!r}")
    click.echo((settings.PUBLIC_URL or f"http://{HOST}:{port}") + reset_link(user))
