"""The one error that is the user's to mend."""


class InputError(ValueError):
    """Bad input. The message is one line, shown as it is: it names the file, row and cause."""
