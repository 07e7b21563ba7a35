"""A project's transcripts and answers as files."""
