"""The parts of `normalise`: how digits, titles and labels are read."""
