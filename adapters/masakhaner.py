"""MasakhaNER 1.0 and 2.0, labelled by the Masakhane community."""

from benchmark.corpus.dataset import Dataset, DatasetFamily, PublishedPredictions, PublishedScore

from .masakhapos import pos_source
from .pins import pinned, starting_with

_ROOT = "masakhane-io/masakhane-ner/ba5843cd08aa491d5f96a5e809e71eb9ec461391"
_LICENCE = "CC BY-NC 4.0"
_CITATION = """@article{adelani-etal-2021-masakhaner,
  title = {{MasakhaNER}: Named Entity Recognition for {African} Languages},
  author = {Adelani, David Ifeoluwa and Abbott, Jade and Neubig, Graham and others},
  journal = {Transactions of the Association for Computational Linguistics},
  volume = {9},
  year = {2021}
}"""
_CITATION_2 = """@inproceedings{adelani-etal-2022-masakhaner,
  title = {{MasakhaNER} 2.0: {Africa}-centric Transfer Learning for Named Entity Recognition},
  author = {Adelani, David Ifeoluwa and Neubig, Graham and Ruder, Sebastian and others},
  booktitle = {Proceedings of EMNLP},
  year = {2022}
}"""

_PAPER = "Adelani et al. (2021), Table 5"
_PUBLISHED_IN = {
    "CNN-BiLSTM-CRF": _PAPER,
    "mBERT": _PAPER,
    "XLM-R base": _PAPER,
    "XLM-R large": _PAPER,
    "AfroXLMR-large": "AfroXLMR-large's model card",
}
_PUBLISHED_F1 = {
    "amh": (0.5208, 0.0, 0.7062, 0.7618, 0.797),
    "hau": (0.8352, 0.8665, 0.8950, 0.9054, 0.914),
    "ibo": (0.8002, 0.8519, 0.8478, 0.8412, 0.877),
    "kin": (0.6297, 0.7220, 0.7332, 0.7375, 0.791),
    "lug": (0.7467, 0.8036, 0.7969, 0.8157, 0.867),
    "luo": (0.6598, 0.7422, 0.7486, 0.7358, 0.781),
    "pcm": (0.6767, 0.8723, 0.8726, 0.8902, 0.910),
    "swa": (0.7824, 0.8680, 0.8737, 0.8936, 0.904),
    "wol": (0.5970, 0.6452, 0.6386, 0.6790, 0.696),
    "yor": (0.6744, 0.7897, 0.7826, 0.7889, 0.852),
}
_LANGUAGES_2 = "bam bbj ewe fon hau ibo kin lug luo mos nya pcm sna swa tsn twi wol xho yor zul"

_NO_ENCODER = "cnn-bilstm-crf"
_PREDICTIONS = {
    _NO_ENCODER: "entity_analysis/biLSTM_CRF/test.{}_model",
    "mbert": "entity_analysis/mBERT/{}_",
    "xlm-r-base": "entity_analysis/XLM-R/{}_",
}
_PREDICTIONS_2 = {
    "afriberta": "MasakhaNER2.0/baseline_models_results/{}_afriberta/",
    "afroxlmr": "MasakhaNER2.0/baseline_models_results/{}_afroxlmr/",
    "mbert": "MasakhaNER2.0/baseline_models_results/{}_mbert/",
    "xlm-r-base": "MasakhaNER2.0/baseline_models_results/{}_xlmrbase/",
}


def _dataset(language: str, *, first: bool) -> Dataset:
    folder = "data" if first else "MasakhaNER2.0/data"
    predictions = {
        system: starting_with(f"{_ROOT}/{prefix.format(language)}")
        for system, prefix in (_PREDICTIONS if first else _PREDICTIONS_2).items()
    }
    scores = zip(_PUBLISHED_IN, _PUBLISHED_F1[language], strict=True) if first else ()
    origin = f"by Adelani et al. ({2021 if first else 2022})"
    pretrained = origin, "pretrained encoder"
    source = pos_source(language)
    return Dataset(
        description=f"MasakhaNER {'1.0' if first else '2.0'} news, {language}",
        language=language,
        script="Ethi" if language == "amh" else "Latn",
        unit="token",
        licence=_LICENCE,
        citation=_CITATION if first else _CITATION_2,
        files=pinned(f"{_ROOT}/{folder}/{language}/{{}}.txt"),
        pos_source=source,
        # MasakhaPOS is largely the dev and test text of 2.0.
        predicts_pos=first and source is not None,
        published_scores=tuple(
            PublishedScore(name, f1, _PUBLISHED_IN[name]) for name, f1 in scores
        ),
        published_predictions={
            system: PublishedPredictions(files, (origin,) if system == _NO_ENCODER else pretrained)
            for system, files in predictions.items()
            if files
        },
    )


MASAKHANER = DatasetFamily(
    "MasakhaNER 1.0: news in 10 African languages",
    {language: _dataset(language, first=True) for language in _PUBLISHED_F1},
)
MASAKHANER2 = DatasetFamily(
    "MasakhaNER 2.0: news in 20 African languages",
    {language: _dataset(language, first=False) for language in _LANGUAGES_2.split()},
)
