"""Reading, writing and cutting audio."""
