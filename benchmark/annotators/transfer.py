"""Other languages' labels, as a list of names and as a CRF that the target's CRF builds on."""

import heapq
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, chain, pairwise
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from benchmark.annotators.name_list import NameList
from benchmark.annotators.protocol import (
    Annotator,
    Material,
    OtherCorpus,
    Request,
    credit,
    first_tokens,
    unmatched_types,
)
from benchmark.corpus.source import Source
from benchmark.corpus.splitting import Sentences, subset_order
from benchmark.corpus.text.marks import change_diacritics
from benchmark.corpus.text.scripts import is_caseless, main_script, transliterate
from benchmark.corpus.type_names import map_types
from benchmark.corpus.types import UNSPLIT, Sentence, Unit, Vectors, entity_types
from benchmark.models.catalogue import CRF
from benchmark.models.protocol import Context
from benchmark.problems import BenchError, log

if TYPE_CHECKING:
    from benchmark.models.crf.model import FeatureCRF

_OPTION = "--transfer-from"
_SCORE_WEIGHT = 0.85
# Word pairs seldom cross languages, and would be most of the weights.
_SOURCE_FEATURES = "CF-conjunctions"
# Many corpora need few epochs and little dropout; a small source gets the usual epochs.
_SOURCE_SETTINGS = {"dropout": 0.1, "lexical_dropout": 0.1, "unmarked": 0.0}
_FEWEST_EPOCHS = 3
_TOKENS_TO_SEE = 2_000_000
_TOKENS_TO_LEND = 300_000
# Feature parts already spell these in Latin letters, or Latin letters would merge their words.
# Pinned corpora name their script by its ISO 15924 code, and `main_script` as Unicode does.
_SCRIPTS_AS_WRITTEN = {"Latn", "LATIN", "Ethi", "ETHIOPIC", "Yiii", "YI", "Hans", "CJK"}
_IN_LATIN_FILE = "in-latin"


def _sources(request: Request) -> list[Source]:
    """The named corpora, less the target and those of a set that do not suit it."""
    named = request.find_sources(request.options["transfer_from"])
    sources = [one for one in named if one.name != request.name and not _is_too_near(one, request)]
    if not sources:
        raise BenchError(f"{_OPTION} names no corpus but those of {request.name} itself.")
    unlike = [s for s in sources if s.from_a_set and s.dataset.unit not in (None, request.unit)]
    if unlike == sources:
        raise BenchError(_other_unit(sources[0].name, sources[0].dataset.unit, request))
    if unlike:
        names = ", ".join(s.name for s in unlike) if len(unlike) < 4 else f"{len(unlike)} corpora"
        log.info("%s leaves out what is not %s-level: %s.", _OPTION, request.unit, names)
    return sorted((s for s in sources if s not in unlike), key=lambda source: source.content_hash)


def _is_too_near(source: Source, request: Request) -> bool:
    """A set leaves out the target's language, and the group that may hold its translations."""
    near = {source.dataset.language, *source.dataset.peers} - {None}
    return source.from_a_set and request.language in near


def _other_unit(name: str, unit: Unit | None, request: Request) -> str:
    return f"{_OPTION}: {name} is {unit}-level, but {request.name} is {request.unit}-level."


def _train_split(source: Source, request: Request) -> Sentences:
    dataset = source.dataset
    if "train" in dataset.files:  # Its dev and test files need not be fetched or read.
        source = replace(source, dataset=replace(dataset, files={UNSPLIT: dataset.files["train"]}))
    corpus = source.read()
    if corpus.unit != request.unit:
        raise BenchError(_other_unit(source.name, corpus.unit, request))
    return map_types(corpus.splits.get("train") or corpus.splits[UNSPLIT], request.type_map)


def _needs_latin(request: Request) -> bool:
    """Whether words must be transliterated for the sources and the target to meet."""
    if request.unit == "character":  # Chinese and Japanese share characters, and not their sounds.
        return False
    sources = request.once(_sources)
    if any(source.dataset.peers for source in sources):  # A group shares its training.
        return True
    scripts = {
        source.dataset.script or main_script(chain.from_iterable(source.corpus.splits.values()))
        for source in sources
    }
    return not {*scripts, main_script(request.train_text())} <= _SCRIPTS_AS_WRITTEN


def _in_latin(sentences: Sequence[Sentence]) -> list[Sentence]:
    """Transliterated. A hint tells a word that could have no capital from one that has none."""
    words = set(chain.from_iterable(sentence.tokens for sentence in sentences))
    latin = {word: transliterate(word) for word in words}
    caseless = {word: "yes" if is_caseless(word) else "" for word in words}
    return [
        Sentence(
            tuple(map(latin.__getitem__, sentence.tokens)),
            sentence.spans,
            hints={"caseless": tuple(map(caseless.__getitem__, sentence.tokens))},
        )
        for sentence in sentences
    ]


def _source_crf(tokens: int = 1) -> "FeatureCRF":
    from benchmark.models.crf.model import FeatureCRF

    epochs = min(int(CRF.settings["epochs"]), max(_FEWEST_EPOCHS, _TOKENS_TO_SEE // tokens))
    settings: dict[str, Any] = {**CRF.settings, **_SOURCE_SETTINGS, "epochs": epochs}
    return FeatureCRF(_SOURCE_FEATURES, **settings)


@dataclass(frozen=True)
class Transfer(Annotator):
    version = "2"
    gives = ("hints", "label scores", "other languages")

    names: NameList
    crf: "FeatureCRF"
    in_latin: bool = False
    """Whether both read words transliterated."""

    @classmethod
    def material(cls, request: Request) -> Material:
        sources = request.once(_sources)
        hashes = [source.content_hash for source in sources]
        text = request.barred_hash(cls.lesson, sources)
        names = sources[0].name if len(sources) == 1 else f"{len(sources)} other corpora"
        inputs = [hashes, text, request.type_map, request.options["diacritics"], request.unit]
        return Material(
            [*inputs, "in Latin letters"] if request.once(_needs_latin) else inputs,
            f"labels of {names}",
            [credit(source.name, source.dataset) for source in sources],
        )

    @classmethod
    def warm_up(cls) -> None:
        from benchmark.models.crf.chain import warm_up

        warm_up()

    @classmethod
    def read(cls, request: Request) -> list[OtherCorpus]:
        # A set such as masakhaner:all may well hold the target.
        return [
            OtherCorpus(source.name, _train_split(source, request), not source.from_a_set)
            for source in request.once(_sources)
        ]

    @classmethod
    def fit(cls, request: Request, sentences: Sentences) -> Self:
        if not entity_types(sentences):
            raise BenchError(
                f"{_OPTION}: {','.join(request.options['transfer_from'])} has no entities left to "
                "learn from without the target's own sentences. Name other corpora."
            )
        log.info("Learning from the other corpora, once for %s.", request.name)
        unmatched_types(_OPTION, sentences, request.name, request.types)
        sentences = change_diacritics(sentences, request.options["diacritics"])
        return cls.train(sentences, request.unit, request.once(_needs_latin))

    @classmethod
    def lend(cls, corpora: Sequence[OtherCorpus]) -> Sentences:
        """Sentences with entities, as many tokens from each source as the others allow.

        Each source's are taken in a fixed order, so targets share their encoder's vectors.
        """
        queues = []
        for corpus in corpora:
            found = [Sentence(s.tokens, s.spans) for s in corpus.sentences if s.spans]
            mixed = [found[index] for index in subset_order(tuple(found), 0)]
            queues.append(zip(accumulate(map(len, mixed)), mixed, strict=True))
        in_turn = (sentence for _, sentence in heapq.merge(*queues, key=itemgetter(0)))
        return first_tokens(in_turn, _TOKENS_TO_LEND)

    @classmethod
    def train(cls, sentences: Sequence[Sentence], unit: Unit, in_latin: bool = False) -> Self:
        if in_latin:
            sentences = _in_latin(sentences)
        names = [(s.tokens[e.start : e.end], e.type) for s in sentences for e in s.spans]
        words = Counter(chain.from_iterable(sentence.tokens for sentence in sentences))
        words.subtract(Counter(chain.from_iterable(tokens for tokens, _ in names)))
        labelled = [s if in_latin else Sentence(s.tokens, s.spans) for s in sentences if s.spans]
        crf = _source_crf(sum(map(len, labelled)))
        crf.fit(labelled, (), Context(unit=unit))
        return cls(NameList.learn(names, words), crf, in_latin)

    def annotate(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        assert self.crf.chain
        spelled = _in_latin(sentences) if self.in_latin else sentences
        scores = _SCORE_WEIGHT * self.crf.chain.scores(spelled)
        labels = tuple(self.crf.labels.names)
        bounds = pairwise(accumulate(map(len, sentences), initial=0))
        added = (Vectors("source-crf", scores[first:end], labels) for first, end in bounds)
        hints = self.names.hints(spelled, "names")
        return [
            replace(s, hints={**s.hints, **own_hints}, vectors=(*s.vectors, own_scores))
            for s, own_hints, own_scores in zip(sentences, hints, added, strict=True)
        ]

    def save(self, folder: Path) -> None:
        self.names.save(folder)
        self.crf.save(folder)
        if self.in_latin:
            (folder / _IN_LATIN_FILE).touch()

    @classmethod
    def load(cls, folder: Path) -> Self:
        crf = _source_crf()
        crf.load(folder, Context())
        return cls(NameList.load(folder), crf, (folder / _IN_LATIN_FILE).exists())
