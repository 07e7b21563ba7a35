"""Tables and audio in; tables, subtitles and training sets out."""
