"""How numbers read on every page."""

from decimal import Decimal

from django import template

from crowdscribe.accounts.languages import language_name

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
def percent(share: float | None, places: int = 0) -> str:
    return MISSING if share is None else f"{share:.{places}%}"


@register.filter
def money(amount: Decimal) -> str:
    """Two decimals, or more where a reward is a fraction of a cent."""
    return "$" + (f"{amount:,.2f}" if amount == round(amount, 2) else f"{amount.normalize():,f}")


@register.filter
def score(value: float | str | None, places: int = 2) -> str:
    # A template gives "" for an attribute of something that is itself missing.
    return f"{value:.{places}f}" if isinstance(value, int | float) else MISSING


@register.filter
def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


register.filter("language_name", language_name)
