"""SRT and WebVTT: where to break, when to show, and the files."""
