"""The `best` method of captioning."""
