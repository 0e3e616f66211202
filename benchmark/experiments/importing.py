"""Outside systems' predictions, stored as records without a fit."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from numbers import Integral
from pathlib import Path
from typing import Any

from benchmark.corpus import splitting
from benchmark.corpus.download import fetch
from benchmark.corpus.predictions.for_import import read_predictions
from benchmark.corpus.reading.roles import UnfitColumns, names_prediction, of_gold
from benchmark.corpus.reading.schema import ReadOptions
from benchmark.corpus.schemes import OUTSIDE
from benchmark.corpus.type_names import map_types, respelling_notes, respellings
from benchmark.corpus.types import Corpus, Sentence, digest, hash_sentences, log_notes
from benchmark.corpus.writers import json_line
from benchmark.experiments.planning.description import about
from benchmark.experiments.preparation.target import Target, sentence_ids
from benchmark.experiments.scoring import score_run
from benchmark.options import Datasets, Options
from benchmark.problems import BenchError, log, printable
from benchmark.registry.datasets import find_source
from benchmark.store.files import locked
from benchmark.store.records import Predictions, Record, Spec, WholeRun, library_versions
from benchmark.store.results import Store
from benchmark.store.setups import Setup, SystemSpec


@dataclass(frozen=True)
class Submission:
    """One system's prediction files for one split and fraction."""

    name: str
    files: Sequence[Path]
    """One for each seed."""
    arguments: Mapping[str, Any]
    """The options of the command that imports them."""
    split: str = "test"
    fraction: float = 1.0
    uses: Sequence[str] = ()
    columns: str | None = None
    in_python: bool = False
    """Whether they were lists of tags, which no command can name."""


def prediction_files(given: Any, scratch: Path) -> list[Path]:
    """Lists of tags become files, and so pass the same checks."""
    items: list[Any] = [given] if isinstance(given, str | Path) else list(given)
    if all(isinstance(item, str | Path) for item in items):
        return list(map(Path, items))
    is_one_seed = any(isinstance(tag, str | Integral) for item in items for tag in item)
    paths = []
    for seed, sentences in enumerate([items] if is_one_seed else items):
        rows = (json_line({"pred_tags": list(map(str, tags))}) for tags in sentences)
        paths.append(scratch / f"seed-{seed}.jsonl")
        paths[-1].write_text("".join(rows), "utf-8")
    return paths


def gold_target(dataset: Datasets, options: Options) -> Target:
    """The dataset that predictions are scored on.

    Where `--columns` names a prediction, the rest of it describes the user's gold files too, if it
    fits them, as in `bench score`.
    """

    def read_with(columns: str | None) -> Target:
        given = options.but(columns=columns)
        return Target(find_source(dataset, given), given)

    if not names_prediction(options["columns"]):
        return read_with(options["columns"])
    plain, gold_columns = read_with(None), of_gold(options["columns"])
    if not gold_columns or plain.source.dataset.files:
        return plain
    described = read_with(gold_columns)
    try:
        gold = described.source.corpus
    except UnfitColumns:
        return plain
    with suppress(BenchError):  # Without the columns, the files may be refused.
        # `--columns` makes a table of its own, which the same sentences and entities do not need.
        if _entities(plain.source.corpus) == _entities(gold):
            return plain
    return described


def _entities(corpus: Corpus) -> dict[str, str]:
    return {split: hash_sentences(sentences) for split, sentences in corpus.splits.items()}


def import_submission(target: Target, submission: Submission, store: Store) -> list[Record]:
    """Store all files or none. They replace the name's earlier ones of that split and fraction."""
    split = submission.split
    if split not in target.gold:
        raise BenchError(f"{target.source.name} has no '{split}' split to score.")
    target.require_entities([(split, target.gold[split])])
    options = target.options
    reading = ReadOptions(
        submission.columns,
        options["encoding"],
        labels=options["labels"],
        offsets=options["offsets"],
    )
    aligned = [_align(target, path, split, reading) for path in submission.files]
    with locked(store.root):
        test_set = target.test_set
        stored = [r for r in store.records([test_set.hash]) if r.spec.test_set == test_set]
        name = printable(submission.name)
        namesakes = [r for r in stored if r.spec.system == name and r.spec.listed]
        if any(not record.spec.imported for record in namesakes):
            raise BenchError(f"'{name}' names a system that was run here. Choose another.")
        earlier = {r.spec.seed: r for r in namesakes if r.spec.fraction == submission.fraction}
        runs = list(_merged(target, submission, aligned, earlier, store))
        store.save_corpus(target.corpus)
        records = store.replace(earlier.values(), runs)[: len(aligned)]
    if replaced := sum(split in record.scores for record in earlier.values()):
        log.info("Replaced %d earlier %s file(s) of '%s'.", replaced, split, name)
    _point_out_copies(records, stored, submission)
    return records


def import_published(target: Target, store: Store) -> list[Record]:
    """Fetch and import the predictions that were published with a dataset."""
    source = target.source
    if not source.dataset.published_predictions:
        raise BenchError(f"No published predictions are known for {source.name}.")
    given = {"published": True, "dataset": source.reference, **target.options.changed()}
    records = []
    for name, found in source.dataset.published_predictions.items():
        files = list(map(fetch, found.files))
        records += import_submission(target, Submission(name, files, given, uses=found.uses), store)
    return records


def _merged(
    target: Target,
    submission: Submission,
    aligned: Sequence[tuple[Predictions, int]],
    earlier: Mapping[int, Record],
    store: Store,
) -> Iterator[WholeRun]:
    """Each seed's new predictions, with those that it had for the other split."""
    split = submission.split
    for seed in range(max([len(aligned), *(seed + 1 for seed in earlier)])):
        old = earlier.get(seed)
        predictions = (
            store.predictions(old) if old and old.spec.data_hash == target.corpus.hash else {}
        )
        predictions.pop(split, None)
        details = dict(old.details) if old else {}
        spec = _spec(target, submission, seed)
        if old and "test" in predictions:  # The row's command and resources are its test's.
            spec = replace(old.spec, resources=spec.resources or old.spec.resources)
        if seed < len(aligned):
            predictions[split], details[f"{split}_tokens_respelled"] = aligned[seed]
        if predictions:
            train = target.corpus.splits.get("train", ())
            yield score_run(
                target,
                spec,
                predictions,
                train_sentences=splitting.subset_size(len(train), spec.fraction) if train else None,
                details=details,
                versions=library_versions(),
            )


def _align(target: Target, path: Path, split: str, reading: ReadOptions) -> tuple[Predictions, int]:
    gold = target.gold[split]
    aligned = read_predictions(
        path,
        gold,
        sentence_ids(split, len(gold)),
        target.corpus.unit,
        reading,
        target.source.type_map,
    )
    strays = respellings(gold, {span.type for row in aligned.spans for span in row})
    log_notes([*aligned.notes, *respelling_notes(strays)])
    found = (Sentence(s.tokens, row) for s, row in zip(gold, aligned.spans, strict=True))
    spans = [sentence.spans for sentence in map_types(found, {**strays, OUTSIDE: OUTSIDE})]
    unmatched = [[kind for kind in row if kind != OUTSIDE] for row in aligned.unmatched]
    if strange := {span.type for row in spans for span in row} - set(target.corpus.types):
        log.warning(
            "%s has types that the gold data lacks, so they count as wrong: %s. See --map.",
            path,
            ", ".join(sorted(strange)),
        )
    return Predictions(spans, unmatched if any(unmatched) else None), aligned.respelled


def _spec(target: Target, submission: Submission, seed: int) -> Spec:
    recipe = digest(["import", submission.name, target.test_set.hash, target.test_set.strict])
    source, name = target.source, submission.name
    are_the_users = not submission.in_python and "published" not in submission.arguments
    setup = Setup(
        SystemSpec(name, given_name=name, contents={}),
        source.reference or source.name,
        submission.arguments,
        in_python=submission.in_python or not source.reference,
        predictions=list(map(str, submission.files)) if are_the_users else [],
    )
    return Spec(
        test_set=target.test_set,
        system=submission.name,
        model=submission.name,
        features=None,
        fraction=submission.fraction,
        seed=seed,
        recipe=recipe,
        key=digest([recipe, submission.fraction, seed]),
        data_hash=target.corpus.hash,
        command=setup.command(),
        options=target.options.changed(),
        resources=list(submission.uses),
        about=about(target),
        imported=True,
        setup=setup,
    )


def _point_out_copies(new: Sequence[Record], stored: Sequence[Record], given: Submission) -> None:
    others = {
        r.predictions_hash: f"'{r.spec.system}'" for r in stored if r.spec.system != given.name
    }
    for record, path in zip(new, given.files, strict=True):
        if record.predictions_hash and given.split == "test":
            if twin := others.get(record.predictions_hash):
                log.warning("%s holds predictions identical to those of %s.", path, twin)
            others.setdefault(record.predictions_hash, str(path))
