"""A machine's transcripts of clips: making and storing them."""
