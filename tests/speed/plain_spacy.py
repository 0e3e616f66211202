"""spaCy's recogniser with its default CPU configuration, on gold tokens. It uses one core.

It reads the files of `bench export`, and needs nothing but spaCy.

    plain_spacy.py train FOLDER MODEL | tag MODEL FILE
"""

import json
import sys
from pathlib import Path

import spacy
from spacy.tokens import Doc, DocBin

LANGUAGE = "yo"


def read(path, vocabulary):
    for block in Path(path).read_text("utf-8").strip().split("\n\n"):
        rows = [line.split("\t") for line in block.split("\n") if "\t" in line]
        yield Doc(vocabulary, [row[0] for row in rows], ents=[row[-1] for row in rows])


def train(folder, model):
    """Prints the F1 on test last."""
    from spacy.cli import evaluate, init_config
    from spacy.cli.train import train as train_pipeline

    Path(model).mkdir()
    vocabulary = spacy.blank(LANGUAGE).vocab
    files = {split: Path(f"{model}/{split}.spacy") for split in ("train", "dev", "test")}
    for split, path in files.items():
        DocBin(docs=read(f"{folder}/{split}.conll", vocabulary)).to_disk(path)
    config = init_config(lang=LANGUAGE, pipeline=["ner"], optimize="efficiency")
    for split in ("train", "dev"):
        config["paths"][split] = str(files[split])
        config["corpora"][split]["gold_preproc"] = True
    config.to_disk(f"{model}/config.cfg")
    train_pipeline(f"{model}/config.cfg", model)
    print(evaluate(f"{model}/model-best", files["test"], gold_preproc=True)["ents_f"])


def tag(model, file):
    pipeline = spacy.load(f"{model}/model-best")
    with Path(file).open(encoding="utf-8") as lines:
        for doc in pipeline.pipe(Doc(pipeline.vocab, line.split()) for line in lines):
            print(json.dumps([(entity.start, entity.end, entity.label_) for entity in doc.ents]))


if __name__ == "__main__":
    {"train": train, "tag": tag}[sys.argv[1]](*sys.argv[2:])
