"""Deleting a recording or a project, and anonymising a transcriber, across every app."""
