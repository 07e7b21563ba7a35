from django.apps import AppConfig


class ExperimentsConfig(AppConfig):
    name = "crowdscribe.apps.experiments"
    label = "adaptation"  # Tables and migrations are stored under it.
    verbose_name = "Experiments"
