"""The points of a curve, as users write them: shares of train, or numbers of sentences."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from benchmark.experiments.preparation.inputs import Preparation
from benchmark.options import Options
from benchmark.parameters import split_names
from benchmark.problems import BenchError

CURVE = "30,40,50,60,70,80,90,100"
_CURVE_OF_CHOSEN = "5,10,15,20,30,50,100"  # Choosing well matters most at the start.
_ALL = "all"


@dataclass(frozen=True)
class Points:
    fractions: Sequence[float] = (1.0,)
    sizes: Sequence[int] = ()

    @classmethod
    def asked(cls, options: Options, usual: str) -> "Points":
        """Those of `--fractions` or `--sizes`, or else the `usual` fractions."""
        fractions, sizes = options["fractions"], options["sizes"]
        if options["select"] and usual == CURVE:
            usual = _CURVE_OF_CHOSEN
        if sizes is None:
            return cls(parse_fractions(usual if fractions is None else fractions))
        if fractions is not None:
            raise BenchError("Give the points as --sizes or as --fractions, not as both.")
        if options["select"]:
            raise BenchError("With --select, points are shares of the tokens: give --fractions.")
        texts = split_names(map(str, sizes) if _is_list(sizes) else str(sizes))
        numbers = [text for text in texts if text != _ALL]
        if not texts or not all(text.isdecimal() for text in numbers):
            raise BenchError(f"Give --sizes in sentences, as 0,100,all, not '{','.join(texts)}'.")
        return cls([1.0] if _ALL in texts else [], list(map(int, numbers)))

    def shares(self, preparation: Preparation) -> list[float]:
        whole = fmean(map(len, preparation.gate.trains))
        if (most := max(self.sizes, default=0)) > round(whole):
            source = preparation.train_on or preparation.targets[0].source
            raise BenchError(
                f"--sizes {most}: {source.name} has only {round(whole)} training sentences. "
                f"Write {_ALL} for all of them."
            )
        shares = (1.0 if size == round(whole) else round(size / whole, 6) for size in self.sizes)
        return sorted({*self.fractions, *shares})


def _is_list(given: object) -> bool:
    return isinstance(given, Iterable) and not isinstance(given, str)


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
