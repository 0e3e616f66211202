"""`export`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Unpack

from benchmark.api.check import OneDataset
from benchmark.api.report import Report
from benchmark.api.selection import Fraction
from benchmark.corpus.schemes import Scheme
from benchmark.corpus.writers import ExportFormat, render
from benchmark.experiments.planning.points import parse_fraction
from benchmark.experiments.preparation.inputs import preparations
from benchmark.experiments.preparation.target import FOLD, Target, sentence_ids
from benchmark.options import DEFAULT_OUT, Options, PreparationOptions
from benchmark.parameters import Option, command
from benchmark.problems import BenchError
from benchmark.registry.datasets import find_source
from benchmark.reports.render.files import file_stem
from benchmark.reports.render.tables import Block
from benchmark.store.files import owned_files


@dataclass(frozen=True, repr=False)
class Exported(Report):
    files: dict[str, Path]
    """By split, or by `foldN/split`."""

    @property
    def rows(self) -> list[dict[str, Any]]:
        return [{"split": split, "file": str(path)} for split, path in self.files.items()]

    def as_dict(self) -> dict[str, Any]:
        return {"files": {name: str(path) for name, path in self.files.items()}}

    def blocks(self) -> list[Block]:
        return [str(path) for path in self.files.values()]


@command
def export(
    dataset: OneDataset,
    *,
    out: Annotated[
        str | Path | None, Option("Where to. Default: results/splits/NAME.", "DIR")
    ] = None,
    format: Annotated[ExportFormat, Option("The files' format.")] = "conll",
    scheme: Annotated[Scheme, Option("The scheme of their tags.")] = "BIO",
    fraction: Fraction = "1",
    seed: Annotated[int, Option("The seed that draws --fraction.", "N", limits=(0, 1000))] = 0,
    **options: Unpack[PreparationOptions],
) -> Exported:
    """Write the splits that models see, with sentence ids.

    Example: bench export yoruba-sample --format jsonl
    """
    given = Options(options)
    target = Target(find_source(dataset, given), given)
    preparation, *others = preparations([target])
    if others:
        raise BenchError("An export has one train split, so give one corpus to train on.")
    fits = list(preparation.inputs(parse_fraction(fraction), seed))
    folder = Path(out) if out else Path(DEFAULT_OUT, "splits", file_stem(target.source.name))
    paths = {}
    tested = 0
    with owned_files(folder.expanduser()) as files:
        for number, (train, dev, (to_tag,)) in enumerate(fits, 1):
            prefix = f"{FOLD}{number}/" if len(fits) > 1 else ""
            splits = {"train": train, **to_tag}
            if preparation.train_on and dev:  # Models stop early on the source's.
                splits["source-dev"] = dev
            for split, sentences in splits.items():
                # Test ids run on through the folds, whose predictions are imported as one file.
                ids = sentence_ids(split, len(sentences), tested if split == "test" else 0)
                text = render(sentences, format, scheme, ids, preparation.unit)
                paths[prefix + split] = files.write(f"{prefix}{split}.{format}", text)
            tested += len(to_tag["test"])
    return Exported(paths)
