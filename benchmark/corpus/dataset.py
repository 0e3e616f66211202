"""What an adapter says about a corpus."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from benchmark.corpus.corpora import read_splits
from benchmark.corpus.download import PinnedFile, fetch
from benchmark.corpus.reading.mending import Mend
from benchmark.corpus.reading.schema import ReadOptions
from benchmark.corpus.types import Corpus, Unit


@dataclass(frozen=True)
class PosSource:
    """`token POS` files for a tagger to learn from."""

    name: str
    files: tuple[PinnedFile, ...]
    citation: str = ""
    licence: str = ""


@dataclass(frozen=True)
class PublishedScore:
    system: str
    f1: float
    source: str


@dataclass(frozen=True)
class PublishedPredictions:
    files: tuple[PinnedFile, ...]
    """On test, one for each seed."""
    uses: tuple[str, ...]


@dataclass(frozen=True)
class Dataset:
    """A corpus comes from pinned `files`, from `load`, or only from the user's `--data-dir`."""

    description: str = ""
    language: str | None = None
    """ISO 639-3."""
    unit: Unit | None = None
    """None leaves it to the reader."""
    licence: str = ""
    citation: str = ""
    """BibTeX."""
    remark: str = ""
    """What every report on this dataset must say."""
    for_trying_only: bool = False
    """It stays off published boards."""
    files: Mapping[str, PinnedFile] = field(default_factory=dict)
    token_map: Callable[[str], str] | None = None
    load: Callable[[], Corpus] | None = None
    group: str | None = None
    """Its default for `--group`."""
    type_map: Mapping[str, str] = field(default_factory=dict)
    pos_source: PosSource | None = None
    predicts_pos: bool = False
    """Whether runs use `pos_source` without being asked."""
    published_scores: tuple[PublishedScore, ...] = ()
    published_predictions: Mapping[str, PublishedPredictions] = field(default_factory=dict)
    script: str | None = None
    """ISO 15924."""
    columns: str | None = None
    """Its default for `--columns`."""
    mends: tuple[Mend, ...] = ()
    """Rules for the oddities of the rows in its `files`, applied before tags are decoded."""
    finish: Callable[[Corpus], Corpus] | None = None
    """What is done last to the corpus read from its `files`."""
    peers: frozenset[str] = frozenset()
    """In a suite, the languages of its group, with its own. They hold its translations."""

    def read(self, options: ReadOptions) -> Corpus:
        unit, columns = options.unit or self.unit, options.columns or self.columns
        options = replace(options, unit=unit, columns=columns)
        if self.load is not None:
            return self.load()
        files = {split: fetch(pin) / pin.inside for split, pin in self.files.items()}
        corpus = read_splits(files, options, token_map=self.token_map, mends=self.mends)
        return self.finish(corpus) if self.finish else corpus


@dataclass(frozen=True)
class DatasetFamily:
    """Datasets named `family:member`."""

    description: str
    members: Mapping[str, Dataset]
    is_suite: bool = False
    """Its members are one benchmark, so its name alone stands for them all."""
