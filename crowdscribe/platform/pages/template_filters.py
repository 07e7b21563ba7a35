"""How numbers and addresses read on every page."""

from decimal import Decimal

from django import template
from django.http import HttpRequest

from crowdscribe.apps.accounts.currencies import format_money
from crowdscribe.apps.accounts.languages import language_name
from crowdscribe.apps.common.pages import site_address
from crowdscribe.formats.writers.marks import clock

register = template.Library()

MISSING = "–"


@register.filter
def duration(seconds: float | None) -> str:
    if seconds is None:
        return MISSING
    if seconds < 9.95:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    if minutes == 0:
        return f"{rest} s"
    if minutes < 10:
        return f"{minutes} min {rest} s" if rest else f"{minutes} min"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"


@register.filter
def absolute(path: str, request: HttpRequest) -> str:
    """An address for a person to pass on."""
    return site_address(request) + path


@register.filter
def percent(share: float | None, places: int = 0) -> str:
    return MISSING if share is None else f"{share:.{places}%}"


@register.filter
def money(amount: Decimal | None, currency: str) -> str:
    return MISSING if amount is None else format_money(amount, currency)


@register.filter
def cents(count: int | None, currency: str) -> str:
    return money(None if count is None else Decimal(count).scaleb(-2), currency)


@register.filter
def score(value: float | str | None, places: int = 2) -> str:
    # A template gives "" for an attribute of something that is itself missing.
    return f"{value:.{places}f}" if isinstance(value, int | float) else MISSING


@register.filter
def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


register.filter("clock", clock)
register.filter("language_name", language_name)
