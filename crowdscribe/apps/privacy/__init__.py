"""Keeping names from transcribers, researchers and exports."""
