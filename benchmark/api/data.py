"""`check` and `export`."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Unpack, get_args

from benchmark.api.results import DEFAULT_OUT
from benchmark.corpus.audit import Audit, audit
from benchmark.corpus.schemes import Scheme
from benchmark.corpus.writers import Format, render
from benchmark.experiments.options import Arguments, DataArguments, Options, check_count
from benchmark.experiments.planning import parse_fraction
from benchmark.experiments.preparation import preparations
from benchmark.experiments.sources import find_source
from benchmark.experiments.target import FOLD, Target, sentence_ids
from benchmark.problems import BenchError, unknown
from benchmark.reports.analyses import audit_blocks
from benchmark.reports.plots import file_stem
from benchmark.reports.tables import Block
from benchmark.store.files import owned_files


@dataclass(frozen=True)
class Check(Audit):
    dataset: str
    remark: str

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)

    def blocks(self) -> list[Block]:
        return audit_blocks(self.dataset, self, self.remark)


def check(dataset: str | Path, **data: Unpack[DataArguments]) -> Check:
    """Statistics and an audit of a dataset, a folder or one file."""
    source = find_source(dataset, Options.of(data))
    return Check(**vars(audit(source.corpus)), dataset=source.name, remark=source.dataset.remark)


@dataclass(frozen=True)
class Exported:
    files: dict[str, Path]
    """By split, or by `foldN/split`."""

    def as_dict(self) -> dict[str, Any]:
        return {"files": {name: str(path) for name, path in self.files.items()}}

    def blocks(self) -> list[Block]:
        return [str(path) for path in self.files.values()]


def export(
    dataset: str | Path,
    *,
    out: str | Path | None = None,
    format: Format = "conll",
    scheme: Scheme = "BIO",
    fraction: float | str = 1.0,
    seed: int = 0,
    **options: Unpack[Arguments],
) -> Exported:
    """Write exactly the splits, folds or subset that models see, with sentence ids."""
    for kind, value, choices in [("format", format, Format), ("scheme", scheme, Scheme)]:
        if value not in get_args(choices):
            raise unknown(kind, value, get_args(choices))
    check_count("--seed", seed, least=0)
    if useless := [name for name in ("transfer_from", "gazetteer") if options.get(name)]:
        raise BenchError(f"An export holds tokens, POS and tags, so {useless[0]} would do nothing.")
    target = Target(find_source(dataset, Options.of(options)))
    preparation, *others = preparations([target], wants_pos=True)
    if others:
        raise BenchError("An export has one train split, so give one corpus to train on.")
    fits = preparation.fits(parse_fraction(fraction), seed, needs_dev=False)
    folder = Path(out) if out else Path(DEFAULT_OUT, "splits", file_stem(target.source.name))
    paths = {}
    tested = 0
    with owned_files(folder.expanduser()) as files:
        for number, fit in enumerate(fits, 1):
            prefix = f"{FOLD}{number}/" if len(fits) > 1 else ""
            splits = {"train": fit.train, **fit.inputs[0]}
            if target.source.options.train_on and fit.dev:  # Models stop early on the source's.
                splits["source-dev"] = fit.dev
            for split, sentences in splits.items():
                # Test ids run on through the folds, whose predictions are imported as one file.
                ids = sentence_ids(split, len(sentences), tested if split == "test" else 0)
                text = render(sentences, format, scheme, ids, preparation.unit)
                paths[prefix + split] = files.write(f"{prefix}{split}.{format}", text)
            tested += len(fit.inputs[0]["test"])
    return Exported(paths)
