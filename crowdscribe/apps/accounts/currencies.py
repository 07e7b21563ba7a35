"""The currencies that a project may pay in, and how their amounts read."""

from decimal import Decimal
from functools import cache

from babel import Locale, numbers
from django.utils.translation import get_language

DOLLARS = "USD"


@cache
def currency_choices() -> list[tuple[str, str]]:
    """Those that are legal tender somewhere, by name."""
    english = Locale("en")
    places = map(str, english.territories)
    codes = {c for place in places for c in numbers.get_territory_currencies(place)}
    named = (
        (code, f"{numbers.get_currency_name(code, locale=english)} ({code})") for code in codes
    )
    return sorted(named, key=lambda choice: choice[1].casefold())


def smallest_sum(currency: str) -> Decimal:
    """What a payout counts in: a cent, or a whole unit of a currency that has no cents."""
    return Decimal(1).scaleb(-min(numbers.get_currency_precision(currency), 2))


def format_money(amount: Decimal | int, currency: str) -> str:
    """In the reader's language, with more decimals where a reward is a fraction of a cent."""
    locale = Locale.parse(get_language() or "en", sep="-")
    return numbers.format_currency(amount, currency, locale=locale, decimal_quantization=False)
