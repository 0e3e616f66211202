"""Python objects in, and results that print, render and give rows."""

from dataclasses import replace

import pytest

import benchmark
from benchmark import BenchError, Context, Corpus, Sentence, Span
from benchmark.corpus.schemes import encode
from support import bench, made_up, write

SPLITS = {"train": made_up(60), "dev": made_up(15, 1), "test": made_up(25, 2)}


def f1(dataset, **options):
    return [run.f1 for run in benchmark.run(dataset, seeds=1, **options).runs]


@pytest.mark.parametrize("given", [Corpus(SPLITS), SPLITS], ids=["Corpus", "dict"])
def test_a_corpus_scores_as_its_files_do_and_can_be_compared(corpus, given):
    assert f1(given, model="crf,lookup") == f1(corpus, model="crf,lookup", out="other")
    assert benchmark.compare("crf", "lookup", given).f1[0] == f1(given)[0]
    assert benchmark.check(given).splits["dev"].sentences == 15


def test_a_dataset_dict_with_integer_labels_scores_as_the_files_do(corpus):
    datasets = pytest.importorskip("datasets")
    names = ["O", "B-LOC", "I-LOC", "B-PER", "I-PER"]

    def part(sentences):
        tags = [[names.index(tag) for tag in encode(s.spans, len(s))] for s in sentences]
        rows = datasets.Dataset.from_dict({"tokens": [s.tokens for s in sentences], "tags": tags})
        return rows.cast_column("tags", datasets.Sequence(datasets.ClassLabel(names=names)))

    named = {name.replace("dev", "validation"): part(split) for name, split in SPLITS.items()}
    given = datasets.DatasetDict(named)
    assert benchmark.read_corpus(given).hash == benchmark.read_corpus(corpus).hash
    assert f1(given) == f1(corpus, out="other")


def test_a_dataset_that_was_read_is_that_dataset_until_it_is_changed(here):
    read = benchmark.read_corpus("yoruba-sample")
    first, again = (benchmark.run(d, "lookup").runs[0] for d in ("yoruba-sample", read))
    assert (again.dataset, again.cached) == ("yoruba-sample", True)
    changed = replace(read, splits={"all": read.splits["all"][:100]})
    other = benchmark.run(changed, "lookup").runs[0]
    assert other.dataset.startswith("corpus-")
    assert other.train_sentences < first.train_sentences


def test_other_data_may_be_objects_too(corpus, here):
    more = made_up(20, 9, {"PER": ["Zainab Bello"], "LOC": ["Sokoto"]})
    write(here / "more.txt", more)
    for option in ("add_train", "transfer_from", "train_on"):
        f1(corpus, **{option: "more.txt"})
        assert f1(corpus, **{option: more}) == f1(corpus, **{option: "more.txt"})


def test_what_is_no_dataset_is_refused(here):
    with pytest.raises(BenchError, match="not int"):
        benchmark.run(7)
    with pytest.raises(BenchError, match="Sentence objects"):
        benchmark.run({"train": [["Adé"]], "test": [["Adé"]]})


def test_a_plan_may_be_a_dict(corpus):
    plan = {
        "datasets": Corpus(SPLITS),
        "seeds": 1,
        "study": [{"models": "lookup"}, {"sizes": [30]}],
    }
    runs = benchmark.sweep(plan, jobs=1).runs
    assert [(run.system, run.train_sentences) for run in runs] == [("lookup", 60), ("crf:CF", 30)]
    with pytest.raises(BenchError, match="Did you mean 'models'"):
        benchmark.sweep({"model": "crf"})


def test_a_built_in_model_works_inside_ones_own(corpus):
    class Wrapped:
        def fit(self, train, dev, context):
            self.inner = benchmark.model("crf", features="WIF", epochs=3)
            self.inner.fit(train, dev, context)

        def predict(self, sentences):
            return self.inner.predict(sentences)

    assert f1(corpus, model=Wrapped) == f1(corpus, features="WIF", settings={"epochs": 3})
    lookup = benchmark.model("lookup")
    lookup.fit(SPLITS["train"], [], Context())
    assert lookup.predict(SPLITS["train"][:1]) == [list(SPLITS["train"][0].spans)]
    with pytest.raises(BenchError, match="Did you mean 'epochs'"):
        benchmark.model("crf", epoch=3)


def test_results_print_as_in_the_terminal_and_keep_names_as_text(corpus):
    name = "<b>$x$ & y"
    benchmark.run(corpus, "lookup", name=name)
    results = benchmark.run(corpus, "lookup", name=name)
    shown = bench("run", "-d", corpus, "-m", "lookup", "--name", name).stdout
    assert str(results) == repr(results) == shown.rstrip()
    assert "<table>" in results._repr_html_()
    assert "<b>" not in results._repr_html_()
    (row,) = results.rows
    assert (row["system"], row["f1:PER"]) == (name, results.runs[0].by_type["PER"]["f1"])


def test_lists_of_tags_are_imported_as_one_seed_or_several(corpus):
    gold = [encode(sentence.spans, len(sentence)) for sentence in SPLITS["test"]]
    nothing = [["O"] * len(tags) for tags in gold]
    for given, expected in [(gold, [1]), ([gold, nothing], [1, 0])]:
        runs = benchmark.import_predictions(given, dataset=corpus, name="mine").runs
        assert [run.f1 for run in runs] == expected
    with pytest.raises(BenchError, match="24"):
        benchmark.import_predictions(gold[:-1], dataset=corpus, name="mine")


@pytest.mark.parametrize(
    ("broken", "problem"),
    [
        (Sentence(("Adé", "lọ"), (Span(1, 2, "O"),)), "type 'O', which means no entity"),
        (Sentence(("Adé", "lọ"), (Span(0, 1, "B-PER"),)), "no prefix"),
        (Sentence(("Adé", 7)), "must be strings"),
        (Sentence(("a",) * 10_001), "limit of 10,000 tokens"),
        (Sentence(("Adé", "lọ"), hints={"shape": ("Xx",)}), "2 tokens have 1 hints"),
    ],
)
def test_objects_are_checked_as_files_are(here, broken, problem):
    test = [*SPLITS["test"], broken]
    with pytest.raises(BenchError, match=problem):
        benchmark.run(SPLITS | {"test": test}, "lookup")
    with pytest.raises(BenchError, match=problem):
        benchmark.score(test, test)


def test_a_corpus_with_other_hints_is_not_answered_from_the_store(here):
    def run_with(hint):
        splits = {
            name: [replace(s, hints={"mine": tuple(hint(s))}) for s in split]
            for name, split in SPLITS.items()
        }
        return benchmark.run(splits, seeds=1).runs[0]

    run_with(lambda s: encode(s.spans, len(s)))
    assert not run_with(lambda s: ["x"] * len(s)).cached
    assert run_with(lambda s: ["x"] * len(s)).cached
