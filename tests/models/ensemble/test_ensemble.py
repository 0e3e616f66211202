import numpy as np
import pytest

import benchmark
from benchmark import BenchError, Sentence, Span
from benchmark.linear_chain.labels import SpanLabels
from benchmark.models.ensemble.model import Mix
from benchmark.models.opinions import Opinion, opinion_of, with_neighbours
from benchmark.models.protocol import LabelScores
from benchmark.registry.model_entry import parse_members
from support import bench_json, copy_plugin, made_up

LABELS = SpanLabels(["LOC", "PER"])
NO_TRANSITIONS = np.zeros(LABELS.allowed.shape, np.float32)


def run(corpus, members, **options):
    return benchmark.run(corpus, "ensemble", settings={"members": members}, seeds=1, **options)


def test_members_are_read_with_their_settings():
    assert parse_members("crf[features=CF-pos+word, epochs=2] + my.py:Tagger,lookup") == [
        ("crf", ["features=CF-pos+word", "epochs=2"]),
        ("my.py:Tagger", []),
        ("lookup", []),
    ]


def test_members_without_scores_vote_and_a_useless_one_counts_least(corpus, here):
    members = f"lookup,{copy_plugin('silent')},{copy_plugin('memory')}"
    (found,) = run(corpus, members).runs
    lookup, silent, _ = (weight for _, weight in found.details["member_weights"])
    assert found.f1 == 1
    assert silent < lookup
    assert found.uses == ["neighbouring sentences"]


def test_without_neighbours_the_row_does_not_name_them(corpus):
    settings = "--set", "members=crf,crfsuite[iterations=5]", "--set", "neighbours=0"
    (found,) = bench_json("run", "-d", corpus, "-m", "ensemble", "--seeds", 1, *settings)["runs"]
    assert found["uses"] == []


def test_a_members_code_and_settings_are_in_the_key(corpus, here):
    def is_stored(settings, plugin):
        return run(corpus, f"crf[{settings}],{copy_plugin(plugin, 'm.py')}").runs[0].cached

    cases = [("", "silent"), ("epochs=20", "silent"), ("epochs=2", "silent"), ("", "memory")]
    assert [is_stored(*case) for case in cases] == [False, True, False, False]


def test_scores_are_matched_by_label():
    class Backwards:
        def label_scores(self, sentences):
            return LabelScores(["S-PER", "S-DATE", "O"], [[3, 9, 1]], np.arange(16).reshape(4, 4))

    scores, transitions = opinion_of(Backwards(), "m", [Sentence(("Adé",))], LABELS)
    assert dict(zip(LABELS.names, scores[0], strict=True)) == dict.fromkeys(LABELS.names, 1) | {
        "S-PER": 3
    }
    assert (transitions[0, LABELS.names.index("S-PER")], transitions[-1, 0]) == (8, 14)


def test_weights_go_to_the_member_that_is_right_on_dev():
    dev, random = made_up(200), np.random.RandomState(0)
    right = 4 * np.eye(len(LABELS), dtype=np.float32)[LABELS.encode(dev)]
    opinions = [Opinion(scores, NO_TRANSITIONS) for scores in (random.permutation(right), right)]
    wrong_weight, right_weight = Mix.best_on(dev, opinions, LABELS).weights
    assert right_weight > 3 * wrong_weight
    assert Mix.best_on([], opinions, LABELS).weights == [0.5, 0.5]


@pytest.mark.parametrize(
    ("word", "gap", "kind"), [("Ade", 2, "PER"), ("Ade", 3, "LOC"), ("adé", 0, "LOC")]
)
def test_a_doubtful_mention_follows_sure_ones_within_reach(word, gap, kind):
    sentences = [Sentence(("Adé",)), *[Sentence(("x",))] * gap, Sentence((word,))]
    scores = np.zeros((len(sentences), len(LABELS)), np.float32)
    scores[0, LABELS.names.index("S-PER")] = 9
    scores[-1, [LABELS.names.index("S-PER"), LABELS.names.index("S-LOC")]] = 2, 3
    drawn = with_neighbours(sentences, LABELS, scores, NO_TRANSITIONS, reach=3)
    found = LABELS.best_spans(drawn, [1] * len(sentences), NO_TRANSITIONS)
    assert (found[0], found[-1]) == ((Span(0, 1, "PER"),), (Span(0, 1, kind),))


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ("crf,lokup", "Unknown model 'lokup'. Did you mean 'lookup'"),
        ("", "members takes models"),
        ("crf[epochs=2", "members takes models"),
        ("crf[epoch=2]", "Did you mean 'epochs'"),
        ("crf[features=WEF]", "needs POS"),
        ("crf,ensemble", "cannot be a member"),
    ],
)
def test_a_wrong_member_is_refused_before_any_work(corpus, here, members, message):
    with pytest.raises(BenchError, match=message):
        run(corpus, members)
    assert not (here / "results").exists()


def test_an_input_that_no_member_accepts_is_refused(corpus, here):
    (here / "PER.txt").write_text("Adé\n", "utf-8")
    with pytest.raises(BenchError, match="ensemble does not accept"):
        run(corpus, "lookup", gazetteer="PER.txt")


def test_it_is_saved_and_tags(corpus):
    run(corpus, "crf[epochs=3],lookup", save="model")
    (tagged,) = benchmark.tag("model", "lọ sí Ìbàdàn ní àná .")
    assert [entity.text for entity in tagged.entities] == ["Ìbàdàn"]


def test_a_saved_one_runs_no_code_that_is_not_ours(corpus, here):
    model = copy_plugin("leaves_a_trace")
    with pytest.raises(BenchError, match="--save"):
        run(corpus, f"crf,{model}", save="model")
    run(corpus, "crf,lookup", save="model")
    (here / "ran").unlink()
    index = here / "model/bench-model.json"
    index.write_text(index.read_text("utf-8").replace("crf,lookup", f"crf,{model}"), "utf-8")
    with pytest.raises(BenchError, match="not built in"):
        list(benchmark.tag("model", "Adé"))
    assert not (here / "ran").exists()
