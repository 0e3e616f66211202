"""What `llm` asks, what that costs, and how its answers are scored."""

import json
from functools import partial

import pytest
from chat_server import knowing, names_in, says

import benchmark
from benchmark import BenchError, Sentence, Span
from support import made_up, write, write_splits

TEST = made_up(10, 2)


def usage(run, split="test"):
    return run.details["usage_by_split"][split]


def test_a_run_is_scored_and_its_row_shows_what_it_used(server, run):
    results = run()
    (only,) = results.runs  # At temperature 0, more seeds would say nothing.
    assert (only.f1, only.dev_f1, len(server.requests)) == (1, 1, 14)
    shown = "test: 10 answers, 0 unreadable, 1,000 prompt tokens, 70 completion tokens; dev: 4 "
    assert shown in results.board.read_text("utf-8")
    assert shown in str(results.blocks())
    assert benchmark.leaderboard().rows[0]["test:prompt_tokens"] == 1000


def test_answers_score_as_the_same_strings_do_in_an_import(server, run, here):
    def sloppy(text):
        first, *others = names_in(text)
        invented = {"text": "Nobody", "type": "PER"}
        strange = {"text": ".", "type": "ANIMAL"}
        outside = {"text": text.split()[0], "type": "O"}
        return [first | {"type": first["type"].lower()}, invented, *others * 2, strange, outside]

    server.reply = lambda text: says(json.dumps(sloppy(text)))
    lines = (json.dumps({"entities": sloppy(" ".join(s.tokens))}) for s in TEST)
    (here / "said.jsonl").write_text("\n".join(lines))
    (imported,) = benchmark.import_predictions("said.jsonl", dataset="corpus", name="said").runs
    (asked,) = run().runs
    gold = sum(len(sentence.spans) for sentence in TEST)
    assert asked.by_type == imported.by_type
    assert (asked.recall, asked.precision) == (1, gold / (2 * gold + 10))


def test_cut_off_and_malformed_answers_are_counted(server, run, caplog):
    bad = [says('[{"text": "Adé", "ty', "length"), says("[]", "length"), says("Adé is a person.")]
    bad.append(says(None, "content_filter"))
    server.reply = lambda text: bad.pop(0) if bad else knowing(text)
    (found,) = run({"concurrency": 1}).runs
    assert (usage(found)["unreadable"], usage(found, "dev")["unreadable"]) == (4, 0)
    assert found.recall == sum(len(s.spans) for s in TEST[4:]) / sum(len(s.spans) for s in TEST)
    assert "4 of 10 answers cannot be read" in caplog.text
    assert "Cut off: 2" in caplog.text
    assert "Adé is a person." in caplog.text


def test_it_says_so_if_no_answer_can_be_read(server, run, caplog):
    server.reply = lambda text: says("<think>Hm", "length")
    assert usage(run().runs[0])["unreadable"] == 10
    assert "None of the 10 answers can be read" in caplog.text
    assert "llm.max_tokens" in caplog.text


def test_tokens_that_the_server_does_not_count_are_not_shown_as_none(server, run):
    server.reply = lambda text: says([{"type": "text", "text": "[]"}], usage=None)
    assert usage(run().runs[0]) == {"answers": 10, "unreadable": 0, "without_token_counts": 10}


def test_usage_and_invented_names_add_up_over_folds(server, run, here):
    write(here / "one.txt", sentences := made_up(30))
    server.reply = lambda text: says(json.dumps([*names_in(text), ["Nobody", "PER"]]))
    (found,) = run(dataset="one.txt", folds=3).runs
    gold = sum(len(sentence.spans) for sentence in sentences)
    assert (usage(found)["answers"], found.precision) == (30, gold / (gold + 30))


@pytest.mark.parametrize(
    ("settings", "options", "expected"),
    [
        ({}, {}, 14),
        ({"temperature": 0.7}, {"seeds": 2}, 28),
        ({"examples": 0}, {"command": partial(benchmark.curve, fractions="50,100")}, 14),
        ({"examples": 30}, {"command": partial(benchmark.curve, fractions="50,100")}, 56),
    ],
)
def test_a_dry_run_counts_what_a_run_sends(server, run, here, settings, options, expected):
    write(here / "corpus/test.txt", [*TEST, TEST[0]])

    def counted(**more):
        return sum(one.requests for one in run(settings, dry_run=True, **options, **more).runs)

    assert (counted(), server.requests) == (expected, [])
    run(settings, **options)
    assert len(server.requests) == expected
    assert counted() == counted(force=True) == 0


def test_a_plan_finds_the_answers_of_a_run(server, run):
    settings = {"address": server.address, "model": "tiny"}
    (planned,) = benchmark.sweep({"datasets": "corpus", "models": "llm", "settings": settings}).runs
    (again,) = run().runs
    assert (planned.f1, again.cached, len(server.requests)) == (1, True, 14)


def test_zero_shot_examples_come_from_the_source(server, run, here):
    theirs = [Sentence(("Zed", "went", f"home{n}"), (Span(0, 1, "PER"),)) for n in range(8)]
    write_splits(here / "source", train=theirs[:6], test=theirs[6:])
    (found,) = run(train_on="source").runs
    shown = {turn["content"] for one in server.requests for turn in one["messages"][1:-1:2]}
    assert shown <= {" ".join(sentence.tokens) for sentence in theirs[:6]}
    assert (len(shown) >= 5, usage(found)["answers"]) == (True, len(TEST))


def test_runs_in_parallel_do_not_pay_for_the_same_answer(server, run):
    server.reply = lambda text: server.closing.wait(0.1) or knowing(text)
    settings = {"examples": 0, "concurrency": 1}
    results = run(settings, command=benchmark.curve, fractions="50", seeds=2, jobs=2)
    assert ([one.f1 for one in results.runs], len(server.requests)) == ([1, 1], 14)


def test_settings_that_cannot_change_answers_change_no_key_or_name(run):
    (first,) = run().runs
    (again,) = run({"concurrency": 9, "timeout": 5, "retries": 0}, threads=2).runs
    assert again.cached
    assert again.system == first.system


def test_settings_that_can_are_sent_and_keyed(server, run):
    run()
    extra = '{"max_tokens": null, "max_completion_tokens": 9}'
    for changed in ({"model": "other"}, {"max_tokens": 9}, {"extra_body": extra}):
        assert not run(changed).runs[0].cached
    assert len(server.requests) == 4 * 14
    del server.requests[-1]["messages"]
    assert server.requests[-1] == {"model": "tiny", "temperature": 0, "max_completion_tokens": 9}


def test_the_prompt_is_keyed_by_its_content(server, run, here):
    for text, sent in [("Find {types}.", 14), ("Find {types}.", 14), ("List {types}.", 28)]:
        (here / "prompt.txt").write_text(text)
        run({"prompt": "prompt.txt"})
        assert len(server.requests) == sent
    assert server.requests[-1]["messages"][0]["content"] == "List LOC, PER."


def test_examples_come_from_the_runs_own_share_of_train(server, run):
    (found,) = run(command=benchmark.curve, fractions="20", seeds=1).runs
    shown = {turn["content"] for one in server.requests for turn in one["messages"][1:-1:2]}
    assert shown <= {" ".join(sentence.tokens) for sentence in made_up(30)}
    assert len(shown) <= found.train_sentences == 6
    assert {len(one["messages"]) for one in server.requests} == {2 + 2 * 5}


def test_a_character_corpus_is_asked_about_without_spaces(server, run, here):
    train = [Sentence(tuple("他去上海"), (Span(2, 4, "LOC"),))]
    write_splits(here / "zh", train=train, test=[Sentence(tuple("我在北京"), train[0].spans)])
    server.reply = lambda text: says('[{"text": "北京", "type": "LOC"}]')
    assert run(dataset="zh", unit="character").runs[0].f1 == 1
    turns = [turn["content"] for turn in server.requests[0]["messages"][1:]]
    assert turns == ["他去上海", '[{"text": "上海", "type": "LOC"}]', "我在北京"]


def test_it_is_a_member_of_an_ensemble(server):
    members = f"lookup,llm[address={server.address} model=tiny]"
    run = partial(benchmark.run, "corpus", "ensemble", settings={"members": members}, jobs=1)
    assert [one.requests for one in run(dry_run=True).runs] == [14, 0, 0]
    last = run().runs[-1]
    assert (last.f1, usage(last)["answers"], len(server.requests)) == (1, 10, 14)
    with pytest.raises(BenchError, match="asks a server"):
        run(save="model")


@pytest.mark.parametrize(
    ("settings", "options", "message"),
    [
        ({"model": ""}, {}, "--set model="),
        ({"prompt": "missing.txt"}, {"dry_run": True}, "missing.txt cannot be read"),
        ({"extra_body": "top_k=1"}, {}, "JSON object"),
        ({"extra_body": '{"stream": true}'}, {}, "cannot set stream"),
        ({"concurrency": "2,4"}, {}, "one value"),
        ({}, {"save": "model"}, "--save cannot keep"),
        ({}, {"unlabelled": "corpus/train.txt"}, "does not accept"),
    ],
)
def test_what_cannot_work_is_refused_at_once(server, run, settings, options, message):
    with pytest.raises(BenchError, match=message):
        run(settings, **options)
    assert not server.requests


def test_a_cluster_is_refused(server, run):
    pytest.importorskip("distributed", reason="needs the 'cluster' extra")
    with pytest.raises(BenchError, match="without --cluster"):
        run(cluster=f"tcp://127.0.0.1:{server.server_port}")
