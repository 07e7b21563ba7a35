"""Counts in messages."""


def quantity(count: int, noun: str) -> str:
    """
    >>> quantity(1, "clip"), quantity(1200, "clip")
    ('1 clip', '1,200 clips')
    """
    return f"{count:,} {noun}{'s' * (count != 1)}"
