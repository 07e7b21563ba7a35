"""Finding names in transcripts, and hiding them in text and in sound."""
