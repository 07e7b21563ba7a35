from django.apps import AppConfig


class EventsConfig(AppConfig):
    name = "crowdscribe.apps.events"
    label = "captioning"  # Tables and migrations are stored under it.
    verbose_name = "Events"
