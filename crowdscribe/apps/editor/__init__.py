"""The editor for a whole recording."""
