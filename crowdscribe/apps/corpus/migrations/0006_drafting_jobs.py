from typing import Any

from django.db import migrations


def carry_over_jobs(apps: Any, schema_editor: Any) -> None:
    """One that is unfinished then shares out what is left of its recording."""
    jobs = apps.get_model('jobs', 'Job').objects
    jobs.filter(kind='corpus.transcribe_clips').delete()
    for job in list(jobs.filter(kind='corpus.transcribe_recording')):
        job.kind = 'corpus.draft'
        job.arguments = {'recording_id': job.arguments['recording_id'], 'asked': False}
        job.save()


class Migration(migrations.Migration):

    dependencies = [
        ('corpus', '0005_drafting'),
        ('jobs', '0004_model_queue'),
    ]

    operations = [
        migrations.RunPython(carry_over_jobs),
    ]
