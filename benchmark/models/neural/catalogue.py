"""The neural models as the registry lists them. Nothing heavy is imported here."""

from dataclasses import replace

from benchmark.models.protocol import Input, ModelInfo, Settings

CHAIN_VERSION = "2"

_PACKAGE = "benchmark.models.neural"
_SHARE = (0, 0.95)
_SIZE = (1, 4096)
_TRAINING_RANGES = {"epochs": (1, 10_000), "rate": (1e-8, 1), "batch_size": _SIZE}

_FLAIR_PRETRAINED = ("embeddings", "forward_lm", "backward_lm")

_CHAIN_SETTINGS: Settings = {
    "epochs": 16,
    "patience": 6,
    "rate": 0.003,
    "batch_size": 16,
    "hidden": 128,
    "dropout": 0.35,
    "word_dropout": 0.4,
    "entity_swaps": 0.3,
    "unmarked": 0.5,
    "source_epochs": 3,
    "pos": True,
    "diacritics": True,
    "embeddings": "",
}
_CHAIN_RANGES = {
    **_TRAINING_RANGES,
    "patience": (1, 10_000),
    "hidden": _SIZE,
    "dropout": _SHARE,
    "word_dropout": _SHARE,
    "entity_swaps": _SHARE,
    "unmarked": (0, 1),
    "source_epochs": (0, 100),
}


def _vectors(settings: Settings) -> list[str]:
    return ["pretrained word vectors"] if settings["embeddings"] else []


def _flair_resources(settings: Settings) -> list[str]:
    language_model = settings["forward_lm"] or settings["backward_lm"]
    return _vectors(settings) + (["pretrained character language model"] if language_model else [])


def _wants_pos(settings: Settings) -> bool:
    return bool(settings["pos"])


def _declined(settings: Settings) -> list[Input]:
    return [] if settings["source_epochs"] else ["other languages"]


BILSTM_CRF = ModelInfo(
    f"{_PACKAGE}.chain.taggers:BiLSTMCRF",
    "A bidirectional LSTM with a CRF, over words, word parts and a character CNN",
    version=CHAIN_VERSION,
    settings=_CHAIN_SETTINGS,
    ranges=_CHAIN_RANGES,
    path_settings=("embeddings",),
    resources=_vectors,
    extra="neural",
    needs_dev=True,
    accepts=("pos", "hints", "label scores", "vectors", "other languages"),
    declines=_declined,
    gives_label_scores=True,
    uses_pos=_wants_pos,
    memory_gb=1.2,
)

IDCNN_CRF = replace(
    BILSTM_CRF,
    target=f"{_PACKAGE}.chain.taggers:IDCNNCRF",
    description="Iterated dilated convolutions with a CRF, over the same input as bilstm-crf",
    settings={**_CHAIN_SETTINGS, "epochs": 12, "rate": 0.002, "batch_size": 32, "iterations": 2},
    ranges={**_CHAIN_RANGES, "iterations": (1, 16)},
)

FLAIR = ModelInfo(
    f"{_PACKAGE}.flair.tagger:FlairTagger",
    "Flair's BiLSTM-CRF and trainer; pretrained embeddings by a setting",
    version="2",
    settings={
        "epochs": 12,
        "rate": 0.01,
        "batch_size": 16,
        "hidden": 128,
        **dict.fromkeys(_FLAIR_PRETRAINED, ""),
    },
    ranges={**_TRAINING_RANGES, "hidden": _SIZE},
    path_settings=_FLAIR_PRETRAINED,
    resources=_flair_resources,
    saves_pickle=True,
    self_trains=True,
    extra="flair",
    needs_dev=True,
    uses_pos=False,
    memory_gb=2.0,
)

TRANSFORMER = ModelInfo(
    f"{_PACKAGE}.flair.transformer:TransformerTagger",
    "Fine-tunes a Hugging Face encoder, through Flair",
    settings={"model": "FacebookAI/xlm-roberta-base", "epochs": 10, "rate": 5e-5, "batch_size": 16},
    ranges=_TRAINING_RANGES,
    path_settings=("model",),
    hub_settings=("model",),
    resources=lambda settings: ["pretrained encoder"],
    extra="flair",
    needs_dev=True,
    uses_pos=False,
    self_trains=True,
    memory_gb=9.0,
)

HF_TAGGER = ModelInfo(
    f"{_PACKAGE}.hf.tagger:HuggingFaceTagger",
    "An already fine-tuned Hugging Face token classifier, evaluated without training",
    settings={"model": "dslim/bert-base-NER", "types": ""},
    path_settings=("model",),
    hub_settings=("model",),
    resources=lambda settings: ["pretrained tagger"],
    extra="flair",
    deterministic=True,
    trains=False,
    uses_pos=False,
    memory_gb=3.0,
)
