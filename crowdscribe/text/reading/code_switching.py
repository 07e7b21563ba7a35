"""The language of a few words in a clip that mixes languages."""

from functools import lru_cache

# A few words fit many languages about as well, so the widely spoken ones start ahead.
WIDESPREAD = ("en", "es", "fr", "de", "pt", "it", "ru", "ar", "hi", "zh", "ja", "ko")
_HEAD_START = 8  # nats


@lru_cache(maxsize=4096)
def language_of(words: str) -> str:
    from py3langid import rank  # Only a mixed clip should wait for it to load.

    fits: dict[str, float] = dict(rank(words))
    return max(fits, key=lambda code: fits[code] + _HEAD_START * (code in WIDESPREAD))
