"""Splitting, joining and retiming clips."""
