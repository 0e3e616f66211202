"""A made-up corpus and tiny pretrained models, so that nothing is downloaded."""

import pkgutil
import random
import string

import pytest

from benchmark.corpus.types import Sentence, Span
from benchmark.evaluation.scores import evaluate

PEOPLE = ["Adé", "Bọ́lá Ìgè", "Túndé", "Kẹ́mi Adé Òjó"]
PLACES = ["Èkó", "Ìbàdàn", "Ilé Ifẹ̀"]
FILLERS = ["lọ", "sí", "ní", "àná", "rí", "ọjà", "wá"]


def made_up(count, seed):
    chance = random.Random(seed)
    sentences = []
    for _ in range(count):
        tokens, spans = [], []
        for kind, names in chance.sample([("PER", PEOPLE), ("LOC", PLACES)], 2):
            name = chance.choice(names).split()
            spans.append(Span(len(tokens), len(tokens) + len(name), kind))
            tokens += name + chance.sample(FILLERS, chance.randint(1, 3))
        sentences.append(Sentence(tuple(tokens), tuple(spans)))
    return sentences


@pytest.fixture(scope="session")
def train():
    return made_up(32, seed=1)


@pytest.fixture(scope="session")
def dev():
    return made_up(12, seed=2)


@pytest.fixture(scope="session")
def build():
    def model(info, **settings):
        assert set(settings) <= set(info.settings)
        return pkgutil.resolve_name(info.target)(**{**info.settings, **settings})

    return model


@pytest.fixture(scope="session")
def f1():
    return lambda model, gold: evaluate([s.spans for s in gold], model.predict(gold)).total.f1


@pytest.fixture
def vectors_file(tmp_path):
    path = tmp_path / "words.vec"
    path.write_text("3 2\nadé 1 0\neko 0 1\nAbuja 0 2\n", "utf-8")
    return path


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    """Saves a BERT of 24 positions over Latin letters. Its tokenizer states no greatest length."""
    transformers = pytest.importorskip("transformers", reason="needs the 'flair' extra")
    torch = pytest.importorskip("torch")

    def save(labels=None, adjust=lambda model, tokenizer: None, layers=1):
        folder = tmp_path_factory.mktemp("bert")
        letters = list(string.ascii_lowercase)
        pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "ade", "bola", "tunde", "kemi"]
        pieces += ["eko", "ibadan", "ile", "ife", "ige", "ojo", *letters]
        (folder / "vocab.txt").write_text("\n".join(pieces + [f"##{c}" for c in letters]))
        tokenizer = transformers.BertTokenizerFast(folder / "vocab.txt")
        config = transformers.BertConfig(
            vocab_size=len(tokenizer),
            hidden_size=32,
            num_hidden_layers=layers,
            num_attention_heads=2,
            intermediate_size=32,
            max_position_embeddings=24,
        )
        torch.manual_seed(0)
        if labels:
            config.id2label = dict(enumerate(labels))
            config.label2id = {label: number for number, label in enumerate(labels)}
        model = (transformers.BertForTokenClassification if labels else transformers.BertModel)(
            config
        )
        with torch.no_grad():
            adjust(model, tokenizer)
        model.save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        return str(folder)

    return save
