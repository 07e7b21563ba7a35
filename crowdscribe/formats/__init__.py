"""Tables in; tables and subtitles out."""
