"""One way to time a cycle, for both sites. Each has its own Django."""

import time
from collections.abc import Callable
from statistics import median

from django.db import connection

WARMING, CYCLES, PEOPLE = 6, 60, 3


def analyse() -> None:
    """What PostgreSQL does by itself within a minute of a large change."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("VACUUM ANALYZE")


def queries_of(action: Callable[[], object]) -> int:
    seen = []
    with connection.execute_wrapper(lambda run, *query: seen.append(1) or run(*query)):
        action()
    return len(seen)


def time_cycles(cycle: Callable[[int], None]) -> dict[str, float]:
    """Three people take turns, so every third answer finishes a HIT."""
    analyse()
    rounds = []
    for _ in range((WARMING + CYCLES) // PEOPLE):
        began = time.perf_counter()
        for person in range(PEOPLE):
            cycle(person)
        rounds.append((time.perf_counter() - began) / PEOPLE)
    return {"cycle": median(rounds[WARMING // PEOPLE :]), "queries": queries_of(lambda: cycle(0))}
