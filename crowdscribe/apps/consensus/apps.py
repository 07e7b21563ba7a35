from django.apps import AppConfig


class ConsensusConfig(AppConfig):
    name = "crowdscribe.apps.consensus"
    label = "reliability"  # Tables and migrations are stored under it.
    verbose_name = "Consensus"
