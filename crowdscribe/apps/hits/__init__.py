"""Batches, HITs, transcribers, assignments and the workbench."""
