"""YNNER, a character-level corpus of Yi. It is not distributed: users bring their copy."""

from benchmark.corpus.dataset import Dataset

YNNER = Dataset(
    description="Yi, by character; not included, so give your copy with --data-dir",
    language="iii",
    script="Yiii",
    unit="character",
    licence="your copy's",
)
