"""Page helpers that every app uses."""
