import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics import classification_report
from seqeval.scheme import IOB2

import benchmark
from benchmark.corpus.schemes import decode
from benchmark.evaluation.scores import evaluate
from support import bench

TAG = st.sampled_from(["O", "B-PER", "I-PER", "B-LOC", "I-LOC"])
PAIRS = st.lists(st.lists(st.tuples(TAG, TAG), min_size=1, max_size=8), min_size=1, max_size=5)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("strict", [False, True])
@given(PAIRS)
def test_scores_equal_seqeval(strict, pairs):
    gold, predicted = ([["B-PER"], *([p[side] for p in s] for s in pairs)] for side in (0, 1))
    mode = {"mode": "strict", "scheme": IOB2} if strict else {}
    theirs = classification_report(gold, predicted, output_dict=True, zero_division=0, **mode)
    ours = evaluate([*map(decode, gold)], [*map(decode, predicted)], strict=strict)
    for name, score in {**ours.by_type, "micro avg": ours.total}.items():
        expected = [theirs[name][key] for key in ("precision", "recall", "f1-score", "support")]
        assert [score.precision, score.recall, score.f1, score.gold] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("strict", "expected"), [(False, (459, 539, 371, 74.35)), (True, (459, 455, 322, 70.46))]
)
def test_conlleval_example(shared, strict, expected):
    found = benchmark.score(shared / "scoring" / "conll2000-tags.txt", strict=strict)
    assert (found.gold, found.predicted, found.correct, round(100 * found.f1, 2)) == expected


def test_published_predictions_score_and_import_as_listed(shared, mirror, here):
    with (shared / "predictions.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    assert len(rows) == 45
    for row in rows:
        family = "masakhaner2" if "2.0" in row["gold"] else "masakhaner"
        dataset, path = f"{family}:{row['gold'].split('/')[-2]}", mirror / row["predictions"]
        if row["f1_on_this_gold"]:
            scored = benchmark.score(mirror / row["gold"], path)
            (imported,) = benchmark.import_predictions(path, dataset=dataset, name="x").runs
            assert round(100 * scored.f1, 2) == float(row["f1_on_this_gold"])
            assert imported.f1 == scored.f1
        else:
            with pytest.raises(benchmark.BenchError, match=r"[Ss]entence \d+"):
                benchmark.score(mirror / row["gold"], path)
            with pytest.raises(benchmark.BenchError, match=r"[Ss]entence \d+"):
                benchmark.import_predictions(path, dataset=dataset, name="x")


def test_seqeval_prints_its_own_report(here):
    (here / "both.txt").write_text("a B-PER B-PER\nb O B-LOC\n", "utf-8")
    report = classification_report(
        [["B-PER", "O"]], [["B-PER", "B-LOC"]], digits=4, zero_division=0
    )
    assert report in bench("score", "both.txt", "--seqeval").stdout
