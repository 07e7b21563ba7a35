from django.apps import AppConfig
from django.utils.module_loading import autodiscover_modules


class JobsConfig(AppConfig):
    name = "crowdscribe.apps.jobs"

    def ready(self) -> None:
        # Each app declares its kinds of job, and its signal receivers, in its `tasks` module.
        autodiscover_modules("tasks")
