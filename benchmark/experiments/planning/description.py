"""What a run's record tells its readers: facts about the dataset, and a command that repeats it."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from benchmark.experiments.planning.systems import System
from benchmark.experiments.preparation.inputs import Preparation
from benchmark.experiments.preparation.target import Target
from benchmark.options import DECLARED, command_line
from benchmark.registry.datasets import find_pos_source
from benchmark.store.records import Spec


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
    command = command or repeating_command(system, preparation, fraction, seed, threads)
    return [
        Spec(
            test_set=target.test_set,
            system=system.name(preparation.options),
            model=system.label,
            features=system.features,
            fraction=fraction,
            seed=seed,
            recipe=recipe,
            key=key,
            data_hash=target.corpus.hash,
            command=command,
            settings={"version": info.version, **system.shown_settings},
            options={**preparation.options.changed(), "pos": preparation.pos},
            resources=resources,
            about=about(target),
            deterministic=system.deterministic,
            listed=listed and preparation.options["split"] == "test",
            origin=system.origin,
        )
        for target, (recipe, key) in zip(preparation.targets, keys, strict=True)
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
    }


def repeating_command(
    system: System, preparation: Preparation, fraction: float, seed: int, threads: int
) -> str:
    """The command that makes this run, and those of the seeds before it."""
    sources = [target.source for target in preparation.targets]
    dataset = ",".join(source.reference or source.name for source in sources)
    if system.model.reference is None or not all(source.reference for source in sources):
        return f"benchmark.run({dataset!r}, model={system.model.name})"
    runs_once = system.deterministic and fraction == 1
    is_curve = fraction != 1 or preparation.way
    # Only a plan can search among texts, so such a row's command names the winner.
    searched_text = any(isinstance(system.settings[key], str) for key in system.searched)
    options = {
        "dataset": dataset,
        "model": system.model.reference,
        "features": system.features,
        "set": system.changed_settings if searched_text else system.asked_settings,
        **preparation.options.changed(),
        "name": system.own_name(preparation.options) if searched_text else system.given_name,
        "fractions": f"{fraction * 100:g}%" if is_curve else None,
        "seeds": None if runs_once or seed + 1 == DECLARED["seeds"].default else seed + 1,
        "threads": None if threads == DECLARED["threads"].default else threads,
    }
    return command_line(["curve" if is_curve else "run"], options)
