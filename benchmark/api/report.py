"""What every command's result can do."""

from abc import ABC, abstractmethod
from typing import Any

from benchmark.reports.render.tables import Block


class Report(ABC):
    """It prints as the command's tables, and Jupyter shows it so.

    Each kind also has `rows`: a list of flat dicts, for `pandas.DataFrame`. A dataclass needs
    `repr=False` to keep this class's way of printing.
    """

    @abstractmethod
    def as_dict(self) -> dict[str, Any]:
        """What `--json` prints."""

    @abstractmethod
    def blocks(self) -> list[Block]:
        """The tables and paragraphs that the command prints."""

    def __repr__(self) -> str:
        from benchmark.reports.render.terminal import as_text

        return as_text(self.blocks())

    def _repr_html_(self) -> str:
        from benchmark.reports.render.html import fragment

        return fragment(self.blocks())
