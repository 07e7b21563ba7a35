from typing import Any

from django.db import migrations


def ask_for_evidence(apps: Any, _editor: Any) -> None:
    """A win on dev was once enough."""
    for result in apps.get_model('adaptation', 'Result').objects.filter(recommended=True):
        test = result.figures['against']['baseline']
        if not (test['estimate'] < 0 and test['p'] < 0.05):
            result.recommended = False
            result.save(update_fields=['recommended'])


def note_training_audio(apps: Any, _editor: Any) -> None:
    """The jobs that wrote each system's lessons still say how long those were."""
    jobs = apps.get_model('jobs', 'Job').objects.filter(kind='adaptation.write_lessons', status='done')
    for experiment in apps.get_model('adaptation', 'Experiment').objects.all():
        if not experiment.findings:
            continue
        by_source: dict[tuple[Any, ...], dict[str, float]] = {}
        for job in jobs.filter(parent=experiment.job_id) if experiment.job_id else []:
            for (*system, speaker, share), lessons in zip(job.arguments['sources'], job.result):
                if share == 1:
                    by_source.setdefault(tuple(system), {})[speaker] = lessons['seconds']
        experiment.findings['training_seconds'] = max(
            (sum(speakers.values()) for speakers in by_source.values()),
            default=experiment.findings['parts']['train']['seconds'],
        )
        experiment.save(update_fields=['findings'])


class Migration(migrations.Migration):

    dependencies = [('adaptation', '0001_initial'), ('jobs', '0002_outages')]

    operations = [migrations.RunPython(ask_for_evidence), migrations.RunPython(note_training_audio)]
