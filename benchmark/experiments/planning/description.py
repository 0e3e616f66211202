"""What a run's record tells its readers: its system, its command, and facts about its data."""

import os
import pkgutil
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from benchmark.corpus.dataset import DatasetFamily
from benchmark.corpus.download import content_of
from benchmark.corpus.reading.archives import archive_of
from benchmark.corpus.types import digest
from benchmark.experiments.planning.systems import System
from benchmark.experiments.preparation.inputs import Preparation
from benchmark.experiments.preparation.target import Target
from benchmark.options import DECLARED
from benchmark.parameters import flag
from benchmark.registry import entry_points
from benchmark.registry.datasets import find_pos_source
from benchmark.store.records import Spec
from benchmark.store.setups import ROW_OPTIONS, Setup, SystemSpec, point_options

_MOST_DATASETS_SIDE_BY_SIDE = 20


def describe(
    system: System,
    preparation: Preparation,
    fraction: float,
    seed: int,
    threads: int,
    keys: Sequence[tuple[str, str]],
    listed: bool,
    command: str | None,
) -> list[Spec]:
    """A task's run on each target. `keys` holds each one's recipe and key."""
    info = system.model.info
    resources = [*preparation.resources, *info.resources(system.settings), *system.choices]
    if system.features and "pos" in system.accepts and preparation.pos == "none":
        resources.append("without POS")
    targets = preparation.targets
    datasets = [target.source.reference or target.source.name for target in targets]
    arguments = {"dataset": ",".join(datasets), **_arguments(system, preparation, fraction, seed)}
    if threads != DECLARED["threads"].default:
        arguments["threads"] = threads
    if system.model.needs_trust:
        arguments["trust_code"] = True
    value = _system_spec(system, preparation)
    in_python = not all(target.source.reference for target in targets)
    setups = [Setup(value, dataset, arguments, in_python) for dataset in datasets]
    credits = [credit["citation"] for credit in preparation.credits if credit["citation"]]
    return [
        Spec(
            test_set=target.test_set,
            system=value.name,
            model=system.label,
            features=system.features,
            fraction=fraction,
            seed=seed,
            recipe=recipe,
            key=key,
            data_hash=target.corpus.hash,
            command=command or setup.command(),
            settings={"version": info.version, **system.shown_settings},
            options={**preparation.options.changed(), "pos": preparation.pos},
            resources=[*resources, *caveats],
            about={**about(target), "credits": list(dict.fromkeys(credits))},
            deterministic=system.deterministic,
            listed=listed and preparation.options["split"] == "test",
            origin=system.origin,
            setup=setup,
        )
        for target, setup, caveats, (recipe, key) in zip(
            targets, setups, preparation.caveats, keys, strict=True
        )
    ]


def about(target: Target) -> dict[str, Any]:
    dataset = target.source.dataset
    is_usual = not target.test_set.variant and not target.test_set.strict
    citations = [dataset.citation, dataset.predicts_pos and find_pos_source(dataset).citation]
    return {
        "remark": dataset.remark,
        "for_trying_only": dataset.for_trying_only,
        "licence": dataset.licence,
        "citations": list(filter(None, citations)),
        "published": [asdict(score) for score in dataset.published_scores if is_usual],
        "test_sentences": len(target.gold["test"]),
        "script": dataset.script,
        "suite": _suite(target),
    }


def _suite(target: Target) -> dict[str, Any] | None:
    """The dataset's family, if reports sum it up: a suite, or one too large to show in full."""
    name = target.source.name.partition(":")[0]
    family = name in entry_points.entries("dataset") and entry_points.load("dataset", name)
    if not isinstance(family, DatasetFamily):
        return None
    if not family.is_suite and len(family.members) <= _MOST_DATASETS_SIDE_BY_SIDE:
        return None
    return {"name": name, "description": family.description, "datasets": len(family.members)}


def _arguments(
    system: System, preparation: Preparation, fraction: float, seed: int
) -> dict[str, Any]:
    """The options, beyond the system's, that make this run and those of the seeds before it."""
    changed = preparation.options.changed()
    arguments = {name: value for name, value in changed.items() if name not in ROW_OPTIONS}
    if fraction != 1 or preparation.way:
        arguments |= next(point_options([fraction]))
    runs_once = system.deterministic and fraction in (0, 1)
    if not runs_once and seed + 1 != DECLARED["seeds"].default:
        arguments["seeds"] = seed + 1
    return arguments


def _system_spec(system: System, preparation: Preparation) -> SystemSpec:
    """With the content of every file, and the version of every annotator, that an option names."""
    options = preparation.options
    spec, versions, files = system.spec(options), {}, {}
    for option, value in spec.options.items():
        if annotator := DECLARED[option].option.annotator:
            version = pkgutil.resolve_name(f"benchmark.annotators.{annotator}").version
            versions[f"the version of {flag(option)}"] = version
        names_data = DECLARED[option].option.keyed_by_content and not DECLARED[option].choices
        for name in options[option] if isinstance(options[option], tuple) else [str(value)]:
            path = Path(os.path.expanduser(name))
            if names_data and os.path.exists(path := archive_of(path) or path):
                files[f"the content of {Path(name)}"] = digest(content_of(path))
    for annotation in preparation.annotations:
        if revision := annotation.material.revision:
            versions[f"the revision of {annotation.flag}"] = digest(revision)
    if suite := _suite(preparation.targets[0]):  # Its description states its version.
        versions[f"the version of {suite['name']}"] = digest(suite["description"])
    contents = {**system.contents, **versions, **files}
    return replace(spec, contents=contents, has_users_files=system.has_users_files or bool(files))
