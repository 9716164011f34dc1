"""Shares and money in words."""

from math import floor, log10


def percent(share: float) -> str:
    """Formats a share as a percentage, with the digits that tell 99.90% from 99.99%."""
    gap = min(share, 1 - share) * 100
    if not 0 < gap < 1:
        return f"{round(share * 100, 1):g}%"
    whole, _, decimals = f"{share * 100:.{max(2, 1 - floor(log10(gap)))}f}".partition(".")
    return f"{whole}.{decimals.rstrip('0').ljust(2, '0')}%"


def money(dollars: float) -> str:
    """Formats dollars with their cents, and to at least three significant digits."""
    decimals = max(2, 2 - floor(log10(dollars))) if dollars > 0 else 2
    whole, _, fraction = f"{dollars:,.{decimals}f}".partition(".")
    return f"${whole}.{fraction.rstrip('0').ljust(2, '0')}"
