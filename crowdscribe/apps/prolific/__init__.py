"""Recruiting through Prolific's API."""
