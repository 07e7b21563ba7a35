"""Durable background jobs with progress."""
