"""Finished transcripts as subtitles, text files and training sets."""
