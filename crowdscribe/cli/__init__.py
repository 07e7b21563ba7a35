"""The `crowdscribe` command, one module per topic."""
