"""Converts between dollars and whole nanodollars, whose sum is the same in any order."""

_NANODOLLARS = 10**9


def nanodollars(dollars: float) -> int:
    return round(dollars * _NANODOLLARS)


def dollars(nanodollars: float) -> float:
    return nanodollars / _NANODOLLARS
