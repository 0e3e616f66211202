import random
from dataclasses import replace

import pytest

import benchmark
from benchmark import Sentence, Span
from benchmark.annotators import transfer
from benchmark.annotators.transfer import Transfer
from support import made_up, write_splits

PLANTED = Sentence(
    ("Ìyá", "àgbà", "rí", "Zúbéérù", "lẹ́bàá", "odò", "ńlá", "náà", "láàárọ̀", "yìí", "."),
    (Span(3, 4, "PER"),),
)
_RESPELLED = "IYA agba ri Zubeeru lebaa odo nla naa laaaro yii !"
RESPELLED = replace(PLANTED, tokens=tuple(_RESPELLED.split()))
SPLIT = [replace(PLANTED, tokens=PLANTED.tokens[:5]), Sentence(PLANTED.tokens[5:])]
ENGLISH = [
    Sentence(("we", "met", name, "on", day), (Span(2, 3, "PER"),))
    for name in ("Anna", "Adé")
    for day in ("Monday", "Friday")
]


def names(seed, count=150):
    """Names whose spelling tells nothing of their type."""
    chance = random.Random(seed)
    return {
        kind: ["".join(chance.choices("bdfgklmnaeiou", k=7)).title() for _ in range(count)]
        for kind in ("PER", "LOC")
    }


@pytest.mark.parametrize(
    "copies", [[PLANTED], [RESPELLED], SPLIT], ids=["same", "spelled", "split"]
)
def test_a_planted_test_sentence_never_enters(here, copies, monkeypatch):
    write_splits(here / "target", train=made_up(20), test=[PLANTED])
    write_splits(here / "source", train=ENGLISH + copies, test=ENGLISH)
    monkeypatch.setenv("BENCH_CACHE", str(here / "cache"))
    learnt, train = [], Transfer.train
    monkeypatch.setattr(Transfer, "train", lambda s, *rest: learnt.extend(s) or train(s, *rest))
    benchmark.run("target", seeds=1, transfer_from="source")
    assert learnt == ENGLISH
    (run,) = benchmark.run("target", "lookup", train_on="source").runs
    assert (run.train_sentences, run.f1) == (len(ENGLISH), 0)


def test_transfer_and_gazetteers_teach_names_that_train_lacks(here):
    known = names(0)
    write_splits(here / "target", train=made_up(60, 1, known), test=made_up(60, 2, known))
    listed = [(name, kind) for kind in known for name in known[kind]]
    source = [Sentence(("about", name, "today"), (Span(1, 2, kind),)) for name, kind in listed]
    write_splits(here / "source", train=source, test=ENGLISH)
    (here / "names.tsv").write_text("".join(f"{n}\t{k}\n" for n, k in listed), "utf-8")

    def f1(**options):
        return benchmark.run("target", seeds=1, **options).runs[0].f1

    assert f1() < 0.75
    assert f1(transfer_from="source") > 0.95
    assert f1(gazetteer="names.tsv") > 0.95
    curve = benchmark.curve("target", transfer_from="source", fractions="30,100", seeds=1)
    assert "transfer saves at least 70%" in curve.board.read_text("utf-8")
    (here / "names.tsv").write_text("Nobody\tPER\n", "utf-8")
    assert f1(gazetteer="names.tsv") < 0.75


def in_cyrillic(sentences):
    letters = str.maketrans("bdfgklmnaeiouBDFGKLMNAEIOU", "бдфгклмнаеиоуБДФГКЛМНАЕИОУ")
    return [replace(s, tokens=tuple(t.translate(letters) for t in s.tokens)) for s in sentences]


@pytest.mark.parametrize("in_other_script", ["target", "source"])
def test_names_meet_across_scripts_and_lent_sentences_keep_theirs(here, in_other_script):
    known = names(0)
    source = [Sentence(("in", n, "ago"), (Span(1, 2, k),)) for k in known for n in known[k]]
    train, test = made_up(60, 1, known), made_up(60, 2, known)
    if in_other_script == "target":
        train, test = in_cyrillic(train), in_cyrillic(test)
    else:
        source = in_cyrillic(source)
    write_splits(here / "target", train=train, test=test)
    write_splits(here / "source", train=source, test=source[:2])
    assert benchmark.run("target", seeds=1).runs[0].f1 < 0.75
    (run,) = benchmark.run("target", seeds=1, transfer_from="source", save="saved").runs
    assert run.f1 > 0.95
    assert benchmark.run("target", "saved").runs[0].f1 == run.f1

    class Borrowing:
        accepts = ("other languages",)

        def fit(self, train, dev, context):
            context.details["lent"] = sorted(s.tokens[1] for s in context.other_languages)

        def predict(self, sentences):
            return [[] for _ in sentences]

    (run,) = benchmark.run("target", Borrowing, seeds=1, transfer_from="source").runs
    assert run.details["lent"] == sorted(s.tokens[1] for s in source)


def test_sources_are_read_once_for_the_fit_and_for_lending(here, monkeypatch):
    class Borrowing:
        accepts = ("other languages",)

        def fit(self, train, dev, context):
            context.details["lent"] = len(context.other_languages)

        def predict(self, sentences):
            return [[] for _ in sentences]

    write_splits(here / "target", train=made_up(20), test=[PLANTED])
    write_splits(here / "source", train=ENGLISH, test=ENGLISH)
    monkeypatch.setenv("BENCH_CACHE", str(here / "cache"))
    names, read = [], transfer._train_split
    monkeypatch.setattr(transfer, "_train_split", lambda s, r: names.append(s.name) or read(s, r))
    (run,) = benchmark.run("target", Borrowing, seeds=1, transfer_from="source").runs
    assert (names, run.details["lent"]) == (["source"], len(ENGLISH))


def test_all_leaves_out_the_targets_own_language(here):
    def resource(sources):
        return benchmark.run("yoruba-sample", transfer_from=sources, dry_run=True).runs[0].uses[-1]

    assert resource("masakhaner:all,masakhaner2:all") == f"labels of {9 + 19} other corpora"
    assert resource("masakhaner:yor") == "labels of masakhaner:yor"


def test_zero_shot_trains_each_source_once_and_maps_its_types(here, caplog):
    words = {"a": "one two", "b": "uno dos", "c": "eins zwei", "d": "un deux"}
    for name, filler in words.items():
        kind = {"a": "PERSON", "b": "NAME"}.get(name, "PER")
        parts = [
            [Sentence(("Adé", f"{word}{name * 9}"), (Span(0, 1, kind),))] for word in filler.split()
        ]
        write_splits(here / name, train=parts[0], test=parts[1])
    fits = here / "fits"

    class Counting:
        deterministic = True

        def fit(self, train, dev, context):
            fits.write_text(fits.read_text() + "x" if fits.exists() else "x")
            self.kind = train[0].spans[0].type

        def predict(self, sentences):
            return [[(0, 1, self.kind)] for _ in sentences]

    results = benchmark.run("c,d", Counting, train_on="a,b", map="PERSON=PER", jobs=1)
    assert fits.read_text() == "xx"
    assert [(r.dataset, r.system[-1], r.f1) for r in results.runs] == [
        ("c", "a", 1),
        ("d", "a", 1),
        ("c", "b", 0),
        ("d", "b", 0),
    ]
    assert "b has types that c lacks: NAME" in caplog.text
    assert "| a | 100.0 | 100.0 |" in results.board.read_text("utf-8")
    assert len(list(here.glob("results/plots/zero-shot-*.png"))) == 1
