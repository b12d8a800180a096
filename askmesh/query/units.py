"""Conversion between units of measure."""

import math
import re
from functools import cache, lru_cache
from typing import Any

from askmesh.errors import BadInputError

# Pint evaluates whole expressions, and a tower of powers would never finish.
_FACTOR = r"[^\W\d][^\W\d]*(?:(?:\^|\*\*)-?\d)?|[%°][^\W\d]*"
_UNIT = re.compile(rf"(?:{_FACTOR})(?:(?: ?[/*] ?| )(?:{_FACTOR})){{0,5}}")


@cache
def _registry() -> Any:
    import pint  # It takes a quarter of a second to load, and few queries convert.

    return pint.UnitRegistry()


def _unit(name: str) -> Any:
    try:
        if _UNIT.fullmatch(name):
            return _registry().parse_units(name)
    except Exception:  # Pint's parser raises errors of many kinds.
        pass
    raise BadInputError(f"The unit {name[:40]!r} is unknown. Write one such as mile, km/h or degF.")


@lru_cache(maxsize=256)
def conversion(unit: str, into: str) -> tuple[float, float]:
    """The factor to multiply by, and the offset to add afterwards."""
    source, target = _unit(unit), _unit(into)
    try:
        zero, one, far = (float(_registry().convert(number, source, target)) for number in (0.0, 1.0, 100.0))
    except (TypeError, ValueError, ArithmeticError):
        zero = one = far = math.nan
    factor = (far - zero) / 100 if zero else one
    if not (
        math.isfinite(factor) and math.isclose(zero + factor, one) and math.isclose(zero + 100 * factor, far)
    ):
        raise BadInputError(f"A number in {unit} cannot be converted into {into}.")
    # The last digits are only the error of pint's own arithmetic.
    return float(f"{factor:.15g}"), float(f"{zero:.13g}")
