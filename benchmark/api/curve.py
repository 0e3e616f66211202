"""`curve`."""

from typing import Unpack

from benchmark.api.results import Results
from benchmark.api.run import Features, Models, Targets, train
from benchmark.experiments.planning.points import CURVE, Points
from benchmark.features.groups import DEFAULT_GROUP
from benchmark.options import CurveOptions, Options
from benchmark.parameters import command


@command
def curve(
    dataset: Targets,
    model: Models = "crf",
    features: Features = DEFAULT_GROUP,
    **options: Unpack[CurveOptions],
) -> Results:
    """Run on growing parts of train, with plots and a forecast.

    Example: bench curve --dataset yoruba --sizes 100,200,500,1000,all
    """
    given = Options(options)
    return train(dataset, model, features, Points.asked(given, usual=CURVE), given)
