"""Multiple sequence alignment by weighted A*, and its vote."""
