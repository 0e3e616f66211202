"""Shares of a train split, as users write them."""

from collections.abc import Iterable

from benchmark.parameters import split_names
from benchmark.problems import BenchError


def parse_fractions(given: str | float | Iterable[float | str]) -> list[float]:
    """Shares such as 0.3, or, if any is above 1 or has a % sign, percentages."""
    texts = split_names(map(str, [given] if isinstance(given, str | int | float) else given))
    try:
        numbers = [float(text.removesuffix("%")) for text in texts]
    except ValueError:
        numbers = []
    percent = any(number > 1 for number in numbers) or any("%" in text for text in texts)
    fractions = sorted({round(number / 100 if percent else number, 6) for number in numbers})
    mixed = percent and any(n < 1 and "%" not in t for n, t in zip(numbers, texts, strict=False))
    if mixed or not fractions or not all(0 < fraction <= 1 for fraction in fractions):
        raise BenchError(f"Give fractions as 30,60,100 or 0.3,0.6,1, not '{','.join(texts)}'.")
    return fractions


def parse_fraction(given: str | float) -> float:
    fraction, *others = parse_fractions(given)
    if others:
        raise BenchError(f"--fraction takes one value, not '{given}'.")
    return fraction
