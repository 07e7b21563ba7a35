"""A channel's speaker was named after its file. This lies here since experiments hold the names."""

import re
from typing import Any

from django.db import migrations


def number_channels(apps: Any, schema_editor: Any) -> None:
    clips = apps.get_model('corpus', 'Clip').objects.exclude(channel=None).exclude(speaker=None)
    speakers = apps.get_model('corpus', 'Speaker').objects
    experiments = apps.get_model('adaptation', 'Experiment').objects
    after_their_clips = {
        pk
        for clip, pk, name in clips.values_list('name', 'speaker', 'speaker__name').iterator()
        if re.search(r'-ch[0-9]+$', name) and clip.startswith(f'{name}-')
    }
    for pk in sorted(after_their_clips):
        speaker, number = speakers.get(pk=pk), 1
        taken = set(speakers.filter(project=speaker.project_id).values_list('name', flat=True))
        while f'Speaker {number}' in taken:
            number += 1
        old_name, speaker.name = speaker.name, f'Speaker {number}'
        speaker.save()
        for experiment in experiments.filter(project=speaker.project_id):
            if old_name in (names := experiment.settings.get('speakers', [])):
                names[names.index(old_name)] = speaker.name
                experiment.save(update_fields=['settings'])


class Migration(migrations.Migration):

    dependencies = [('adaptation', '0003_training_clips'), ('corpus', '0008_clip_channels')]

    operations = [migrations.RunPython(number_channels, migrations.RunPython.noop)]
