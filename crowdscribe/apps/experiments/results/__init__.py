"""What a finished experiment shows."""
