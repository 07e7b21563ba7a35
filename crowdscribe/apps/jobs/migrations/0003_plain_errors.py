from typing import Any

from django.db import migrations


def forget_python_errors(apps: Any, _editor: Any) -> None:
    """A crash's own text, which may name the server's paths, was once stored for pages to show."""
    apps.get_model('jobs', 'Job').objects.filter(
        error__regex=r'^Stopped after [0-9]+ tries\. [A-Za-z_0-9]+: '
    ).update(error="Stopped after 3 tries. Something went wrong on the server, whose log has the details.")


class Migration(migrations.Migration):

    dependencies = [('jobs', '0002_outages')]

    operations = [migrations.RunPython(forget_python_errors, migrations.RunPython.noop)]
