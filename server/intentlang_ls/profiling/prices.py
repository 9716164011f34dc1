"""Looks up list prices in the data that comes with genai-prices.

That package downloads only after `UpdatePrices` is started, which nothing here does.
"""

from collections.abc import Mapping
from datetime import UTC, datetime
from decimal import Decimal
from importlib.util import find_spec

from intentlang_ls.model.agent import is_provider_guessed, provider_of
from intentlang_ls.profiling.measurements import PriceList
from intentlang_ls.scenario.profile import Price

_MILLION = 10**6


def list_prices(
    input_tokens_by_model: Mapping[str, float], *, with_cache: bool
) -> PriceList | None:
    """Returns the models' list prices, or None without the `prices` extra.

    The size of a call selects a price's tier.
    """
    if find_spec("genai_prices") is None:
        return None
    import genai_prices

    now = datetime.now(UTC)
    prices = {
        model: price
        for model, tokens in input_tokens_by_model.items()
        if (price := _price(model, max(round(tokens), 1), now, with_cache=with_cache))
    }
    return PriceList(genai_prices.__version__, now.date(), prices)


def _price(model: str, input_tokens: int, now: datetime, *, with_cache: bool) -> Price | None:
    from genai_prices import Usage, calc_price
    from genai_prices.types import PriceCalculation

    provider: str | None
    provider, slash, name = model.partition("/")
    if not slash:
        provider, name = None if is_provider_guessed(model) else provider_of(model), model

    def charge_for(**cached_tokens: int) -> PriceCalculation:
        usage = Usage(input_tokens=input_tokens, output_tokens=1, **cached_tokens)
        return calc_price(usage, name, provider_id=provider, genai_request_timestamp=now)

    def input_price(**cached_tokens: int) -> float:
        return _dollars(charge_for(**cached_tokens).input_price * _MILLION / input_tokens)

    try:
        charge = charge_for()
    except LookupError:
        return None
    if not charge.total_price:  # It is free, or priced by something other than tokens.
        return None
    return Price(
        input=input_price(),
        output=_dollars(charge.output_price * _MILLION),
        cache_read=input_price(cache_read_tokens=input_tokens) if with_cache else None,
        cache_write=input_price(cache_write_tokens=input_tokens) if with_cache else None,
        call=_dollars(charge.total_price - charge.input_price - charge.output_price) or None,
    )


def _dollars(amount: Decimal) -> float:
    return round(float(amount), 9)
