"""What happens to a sentence before a model sees it, in `run`, `--save` and `tag` alike."""

import pkgutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from benchmark.annotators.protocol import Annotator
from benchmark.corpus.splitting import Sentences
from benchmark.corpus.text.marks import Diacritics, change_diacritics
from benchmark.corpus.types import Sentence
from benchmark.options import DECLARED

OPTION_OF_KIND = {
    found.option.annotator.partition(":")[0]: name
    for name, found in DECLARED.items()
    if found.option.annotator
}
"""An annotator's kind is the name of its module."""


def annotator_class(kind: str) -> type[Annotator]:
    target = DECLARED[OPTION_OF_KIND[kind]].option.annotator
    found: type[Annotator] = pkgutil.resolve_name(f"{__package__}.{target}")
    return found


@dataclass(frozen=True)
class Pipeline:
    diacritics: Diacritics
    keeps_pos: bool
    annotators: Mapping[str, Annotator]
    """By kind."""
    seconds: float = 0.0
    """What the annotators took to fit."""

    def for_other_languages(self) -> "Pipeline":
        suitable = {kind: one for kind, one in self.annotators.items() if one.suits_any_language}
        return Pipeline(self.diacritics, keeps_pos=False, annotators=suitable)

    def prepare(
        self, sentences: Sequence[Sentence], diacritics: Diacritics | None = None
    ) -> Sentences:
        sentences = change_diacritics(sentences, diacritics or self.diacritics)
        if not self.keeps_pos:
            sentences = [s if s.pos is None else replace(s, pos=None) for s in sentences]
        for annotator in self.annotators.values() if sentences else ():
            sentences = annotator.annotate(sentences)
        return tuple(sentences)

    def for_training(self, prepared: Sequence[Sentence]) -> Sentences:
        """With what they get without their marks, so that a model learns the annotators' slips."""
        if not (minding := [one for one in self.annotators.values() if one.minds_marks]):
            return tuple(prepared)
        bare = change_diacritics(prepared, "strip-all")
        marked = [at for at, copy in enumerate(bare) if copy.tokens != prepared[at].tokens]
        copies: Sequence[Sentence] = [bare[at] for at in marked]
        for annotator in minding:
            copies = annotator.annotate(copies)
        sentences = list(prepared)
        for at, copy in zip(marked, copies, strict=True):
            sentences[at] = replace(sentences[at], unmarked=copy)
        return tuple(sentences)
