"""Finished transcripts as documents, subtitles, annotations and training sets."""
