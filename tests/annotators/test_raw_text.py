import json
from dataclasses import replace

import pytest

import benchmark
from benchmark import BenchError, Sentence
from benchmark.annotators.raw_text import RawText
from benchmark.corpus.text.marks import change_diacritics
from benchmark.models.protocol import Context
from benchmark.models.self_training import fitted_model
from benchmark.registry.models import find_model
from support import articles, copy_plugin, made_up, write, write_raw


def test_words_in_the_same_company_share_a_cluster():
    people, places = ([f"{start}{n}" for n in range(40)] for start in ("Ade", "eko"))
    text = [Sentence(("said", "Mr", name, "today")) for name in people * 3]
    text += [Sentence(("went", "to", name, "by", "bus")) for name in places * 3]
    (found,) = RawText.train(text).annotate([Sentence(("Adé1", "ade2", "eko1", "new"))])
    first, second, place, unseen = found.hints["raw-cluster30"]
    assert first == second != place
    assert found.hints["raw-capitals"] == ("4 1", "4 1", "0 1", "")
    assert unseen == ""


def test_it_is_filtered_and_follows_diacritics(corpus, here):
    new, held_out = articles(1, 5), [*made_up(15, 1), *made_up(25, 2)]
    shouted = [replace(s, tokens=tuple(map(str.upper, s.tokens))) for s in held_out]
    write_raw(here / "raw.txt", [*shouted, *new])
    model = copy_plugin("accepting:RawText")
    (run,) = benchmark.run(corpus, model, unlabelled="raw.txt", diacritics="strip-all").runs
    bare = change_diacritics(new, "strip-all")
    assert run.details["raw"] == [[list(s.tokens), [], None] for s in bare]
    assert run.uses == ["raw text: raw.txt"]


def test_it_gets_pos_where_the_corpus_has_it(here):
    write_raw(here / "raw.txt", articles(1, 3))
    model = copy_plugin("accepting:RawText")
    (run,) = benchmark.run("yoruba-sample", model, unlabelled="raw.txt").runs
    assert [len(pos) for _, _, pos in run.details["raw"]] == list(map(len, articles(1, 3)))


def test_a_second_fit_learns_the_names_that_the_first_found():
    def name_is_known(raw_text):
        entry = find_model("crf")
        settings, context = {**entry.info.settings, "features": "CF"}, Context(raw_text=raw_text)
        model, _ = fitted_model(lambda: entry.code.build(settings), True, train, (), context)
        return bool(model.predict([Sentence(("zork",))])[0])

    names, things = ([f"{letter}{n}" for n in range(30)] for letter in "ab")
    train = [Sentence(("Mr", name, "said"), (benchmark.Span(1, 2, "PER"),)) for name in names]
    train += [Sentence((thing,)) for thing in things]
    train += [Sentence((name,), (benchmark.Span(0, 1, "PER"),)) for name in names[:10]]
    assert not name_is_known([])
    assert name_is_known([Sentence(("Mr", "zork", "said"))] * 20)


@pytest.mark.parametrize("model", ["lookup", "crf", "crfsuite"])
def test_a_saved_model_tags_without_the_text(corpus, here, model):
    write_raw(here / "raw.txt", articles(3))
    benchmark.run(corpus, model, unlabelled="raw.txt", seeds=1, save="model")
    (here / "raw.txt").unlink()
    (tagged,) = benchmark.tag("model", "lọ sí Ìbàdàn ní àná .")
    assert [entity.text for entity in tagged.entities] == ["Ìbàdàn"]


def test_a_single_word_will_do(corpus, here):
    (here / "raw.txt").write_text("Qwxz\n", "utf-8")
    assert benchmark.run(corpus, unlabelled="raw.txt", seeds=1).runs[0].f1 > 0.9


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda path: None, "there is no file"),
        (lambda path: path.write_text(" \n\n"), "holds no text"),
        (lambda path: write(path, articles(1)), "looks like a table of tags"),
        (lambda path: path.write_text(json.dumps({"text": "a b"})), "JSON records"),
        (lambda path: write_raw(path, made_up(25, 2)), "All of raw.txt is in the target's dev"),
    ],
)
def test_a_file_that_would_teach_nothing_is_refused(corpus, here, make, message):
    make(here / "raw.txt")
    with pytest.raises(BenchError, match=message):
        benchmark.run(corpus, unlabelled="raw.txt")
    assert not (here / "results").exists()
