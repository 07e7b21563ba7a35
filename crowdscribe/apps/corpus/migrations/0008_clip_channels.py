from typing import Any

from django.db import migrations


def channels_from_names(apps: Any, schema_editor: Any) -> None:
    clips = apps.get_model('corpus', 'Clip').objects.filter(recording__cutting='channels')
    for channel in range(32):
        clips.filter(name__regex=rf'-ch{channel + 1}-[0-9]+$').update(channel=channel)


class Migration(migrations.Migration):

    dependencies = [
        ('corpus', '0007_editing'),
    ]

    operations = [
        migrations.RunPython(channels_from_names, migrations.RunPython.noop),
    ]
