"""ArmTDP-NER, Eastern Armenian news. Its records are whole articles."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from benchmark.corpus.dataset import Dataset
from benchmark.corpus.types import UNSPLIT, Corpus, Note, Sentence, Span

from .pins import pin

_ROOT = "myavrum/ArmTDP-NER/0462425b4572663e2eeb611b75d53e657607f902"
# The Armenian full stop, and the colon that is often typed for it.
_STOPS = {"\u0589", ":"}
_CLOSING = {"»", ")"}
_RULE = "an article was cut into sentences at each full stop outside an entity, a time or a ratio"


def _sentence_starts(article: Sentence) -> Iterator[int]:
    tokens = article.tokens
    inside = {at for span in article.spans for at in range(span.start + 1, span.end)}
    for at in range(2, len(tokens)):
        stop = at - 2 if tokens[at - 1] in _CLOSING else at - 1
        if tokens[stop] not in _STOPS or tokens[at] in _STOPS | _CLOSING or at in inside:
            continue
        if not (tokens[stop - 1][-1].isdigit() and tokens[at][0].isdigit()):
            yield at


def _sentences(article: Sentence) -> Iterator[Sentence]:
    for start, end in pairwise([0, *_sentence_starts(article), len(article)]):
        own = (span for span in article.spans if start <= span.start < end)
        yield replace(
            article,
            tokens=article.tokens[start:end],
            spans=tuple(Span(span.start - start, span.end - start, span.type) for span in own),
            offsets=article.offsets and article.offsets[start:end],
            group=f"line {article.line}",
        )


def _in_sentences(corpus: Corpus) -> Corpus:
    articles = corpus.splits[UNSPLIT]
    sentences = tuple(sentence for article in articles for sentence in _sentences(article))
    note = Note("mended", corpus.files[UNSPLIT], _RULE, len(articles))
    return replace(corpus, splits={UNSPLIT: sentences}, notes=(*corpus.notes, note))


ARMTDP = Dataset(
    description="ArmTDP-NER, Eastern Armenian news",
    language="hye",
    script="Armn",
    unit="token",
    licence="Apache 2.0 (the repository's; it may not cover the texts)",
    citation="""@misc{yavrumyan-2020-armtdp,
  title = {{ArmTDP-NER}: Named Entity Corpus of {Modern Eastern Armenian} 1.0},
  author = {Yavrumyan, Marat},
  url = {https://github.com/myavrum/ArmTDP-NER},
  year = {2020}
}""",
    files={UNSPLIT: pin(f"{_ROOT}/ArmNER-HY.json1")},
    finish=_in_sentences,
)
