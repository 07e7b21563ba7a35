"""A transcriber's work, from the lobby to a submitted answer."""
