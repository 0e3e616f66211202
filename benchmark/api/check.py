"""`check`."""

from dataclasses import asdict, dataclass
from typing import Annotated, Any, Unpack

from benchmark.api.report import Report
from benchmark.corpus.audit import Audit, audit
from benchmark.options import DataOptions, Datasets, Options
from benchmark.parameters import Option, command
from benchmark.registry.datasets import find_source
from benchmark.reports.pages.analyses import audit_blocks
from benchmark.reports.render.tables import Block

OneDataset = Annotated[Datasets, Option("A dataset's name, a folder or one file.", positional=True)]


@dataclass(frozen=True, repr=False)
class Check(Report, Audit):
    dataset: str
    remark: str

    @property
    def rows(self) -> list[dict[str, Any]]:
        """A row for each split, with its entities by type."""
        types = sorted({kind for counts in self.splits.values() for kind in counts.entities})
        return [
            {"split": split, "sentences": counts.sentences, "tokens": counts.tokens}
            | {f"entities_{kind}": counts.entities.get(kind, 0) for kind in types}
            for split, counts in self.splits.items()
        ]

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)

    def blocks(self) -> list[Block]:
        return audit_blocks(self.dataset, self, self.remark)


@command
def check(dataset: OneDataset, **options: Unpack[DataOptions]) -> Check:
    """Count and audit a corpus.

    Example: bench check yoruba-sample
    """
    source = find_source(dataset, Options(options))
    return Check(**vars(audit(source.corpus)), dataset=source.name, remark=source.dataset.remark)
