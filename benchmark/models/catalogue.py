"""Descriptions of the models that need no torch."""

from typing import get_args

from benchmark.models.protocol import Input, ModelInfo

LOOKUP = ModelInfo(
    target="benchmark.models.lookup:Lookup",
    description="Memorises the training entities: the floor of every table",
    deterministic=True,
    self_trains=True,
    uses_pos=False,
    memory_gb=0.3,
)

CRF = ModelInfo(
    target="benchmark.models.crf.model:FeatureCRF",
    description="Our tuned feature CRF: averaged AdaGrad, feature dropout, softmax margin",
    version="2",
    settings={
        "epochs": 20,
        "rate": 0.35,
        "dropout": 0.3,
        "lexical_dropout": 0.3,
        "wrong_cost": 3.0,
        "missed_cost": 5.0,
        "unmarked": 0.5,
    },
    ranges={
        "epochs": (1, 10_000),
        "rate": (0.0001, 2),
        "dropout": (0, 0.9),
        "lexical_dropout": (0, 0.9),
        "wrong_cost": (0, 20),
        "missed_cost": (0, 20),
        "unmarked": (0, 1),
    },
    uses_features=True,
    accepts=("pos", "hints", "label scores"),
    gives_label_scores=True,
    adds_label_scores=True,
    self_trains=True,
    releases_gil=True,
    memory_gb=0.5,
)

CRFSUITE = ModelInfo(
    target="benchmark.models.crfsuite:CRFSuite",
    description="The Yorùbá paper's CRF, on sklearn-crfsuite with L-BFGS",
    settings={"c1": 0.1, "c2": 0.1, "iterations": 100},
    ranges={"c1": (0, 1000), "c2": (0, 1000), "iterations": (1, 100_000)},
    deterministic=True,
    uses_features=True,
    accepts=("pos", "hints"),
    self_trains=True,
)

ENSEMBLE = ModelInfo(
    target="benchmark.models.ensemble.model:Ensemble",
    description="Our strongest: other models' scores, weighted on dev and decoded together",
    settings={
        "members": "crf,idcnn-crf[iterations=1],bilstm-crf[source_epochs=0 epochs=8]",
        "neighbours": 15,
    },
    ranges={"neighbours": (0, 1000)},
    resources=lambda settings: ["neighbouring sentences"] if settings["neighbours"] else [],
    needs_dev=True,
    accepts=get_args(Input),
    gives_label_scores=True,
    has_members=True,
    memory_gb=0.5,
)
