import json
import shutil

import pytest

import benchmark
from benchmark.registry.objects import copy_of
from benchmark.store.secrets import without_secrets
from support import ROOT, bench, copy_plugin, everything_in

KEY = "made-up-4f9a"


def test_a_secret_reaches_the_model_and_nothing_else(corpus, here):
    model = copy_plugin("client")

    def run(key, *options):
        settings = "--set", f"api_key={key}", "--set", f"address=https://me:{key}@localhost/v1"
        return bench("run", "-d", corpus, "-m", model, *settings, *options)

    printed = [run(KEY, "--json", "--save", "model"), run(KEY), run(KEY, "--dry-run")]
    printed += [bench("leaderboard", "--json"), bench("leaderboard", "--publish", "public")]
    assert json.loads(printed[0].stdout)["runs"][0]["details"]["lengths"] == [12, 36]
    assert KEY not in "".join(done.stdout + done.stderr for done in printed)
    assert KEY not in everything_in(here / "results", here / "public", here / "model")
    assert json.loads(run("another", "--json").stdout)["runs"][0]["cached"]


def test_an_error_does_not_repeat_a_secret(corpus, here):
    model = copy_plugin("client:Refused")
    done = bench("run", "-d", corpus, "-m", model, "--set", f"api_key={KEY}", status=2)
    assert done.stderr.endswith("refused ***\n")


def test_a_secret_that_an_earlier_release_stored_is_not_published(here):
    shutil.copytree(ROOT / "tests/stored/format-1-secret/results", "results")
    assert KEY in everything_in(here / "results")
    assert [row["system"] for row in benchmark.leaderboard().rows] == ["Tagger:api_key=***"]
    benchmark.leaderboard(publish="public")
    assert KEY not in everything_in(here / "public", here / "results/export")
    benchmark.leaderboard(remove="Tagger:api_key=***")
    assert KEY not in everything_in(here / "results")


@pytest.mark.parametrize(
    ("name", "value", "shown"),
    [
        ("OPENAI_API_KEY", "x", "***"),
        ("hf_token", "x", "***"),
        ("password", 1234, "***"),
        ("token", "sk-madeupmadeupmadeup", "***"),
        ("model", "mistral-sk-7b-instruct-q2_k", "mistral-sk-7b-instruct-q2_k"),
        ("extra_body", '{"top_k": 2, "api_key": "2"}', '{"top_k": 2, "api_key": "***"}'),
        ("extra_body", '{"a": {"X-Api-Key": "x\\"y"}}', '{"a": {"X-Api-Key": "***"}}'),
        ("extra_body", '{"Authorization": "Bearer x"}', '{"Authorization": "***"}'),
        ("header", "Bearer sk-madeupmadeupmadeup", "Bearer ***"),
        ("address", "http://localhost/?key=x1&size=2", "http://localhost/?key=***&size=2"),
        ("address", "http://me:p@ss@localhost/a@b", "http://***@localhost/a@b"),
        ("max_tokens", 256, 256),
        ("unk_token", "<extra_id_0>", "<extra_id_0>"),
        ("sort_key", "xlmr_layer_8", "xlmr_layer_8"),
        ("use_auth_token", True, True),
        ("model", "someone/task-adapted-encoder-base", "someone/task-adapted-encoder-base"),
    ],
)
def test_what_counts_as_a_secret(name, value, shown):
    assert without_secrets({name: value}) == {name: shown}


@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("token", "a1b2c3d4e5f6g7h8i{}"),
        ("lang_token", "sk-{}"),
        ("model", "someone/sk-7b-instruct-v2-q{}"),
        ("address", "models://tagger{}@latest"),
        ("address", "http://localhost/?sort_key=field{}"),
        ("extra_body", '{{"cache_key": "a1b2c3d4e5f6g7h8i{}"}}'),
    ],
)
def test_what_may_be_a_secret_is_hidden_but_told_apart(name, form, monkeypatch, tmp_path):
    def shown(number):
        return without_secrets({name: form.format(number)})[name]

    first = shown(1)
    assert "***" in first
    assert first == shown(1) != shown(2)
    # Whoever lacks this cache cannot try a guess against the mark.
    monkeypatch.setenv("BENCH_CACHE", str(tmp_path / "another"))
    assert shown(1) != first


@pytest.mark.parametrize("form", ["mistral-sk-7b-instruct-{}", "someone/sk-7b-instruct-v2-{}"])
def test_models_whose_names_look_like_secrets_keep_their_own_runs_and_rows(corpus, here, form):
    model = copy_plugin("client")
    for size in ("q2_k", "q8_0"):
        (run,) = benchmark.run(corpus, model, settings={"model": form.format(size)}).runs
        assert not run.cached
    assert len({row["system"] for row in benchmark.leaderboard().rows}) == 2


def test_a_key_inside_json_is_not_published_and_a_new_one_trains_nothing(corpus, here):
    model = copy_plugin("client")

    def run(key):
        return benchmark.run(corpus, model, settings={"address": json.dumps({"api_key": key})})

    run(KEY)
    benchmark.leaderboard(publish="public")
    assert KEY not in everything_in(here / "results", here / "public")
    assert run("another").runs[0].cached


def fingerprint(**attributes):
    class Model:  # Made anew each time, as in a new session.
        pass

    model = Model()
    vars(model).update(attributes)
    return copy_of(model)[1]


@pytest.mark.parametrize(
    "attributes",
    [
        lambda n: {"model": f"sk-7b-instruct-v2-q{n}_k"},
        lambda n: {"revision": str(n) * 32},
        lambda n: {"password": str(n), "mode": str(n)},
    ],
)
def test_objects_that_differ_in_more_than_a_secret_have_other_fingerprints(attributes):
    assert fingerprint(**attributes(1)) == fingerprint(**attributes(1))
    assert fingerprint(**attributes(1)) != fingerprint(**attributes(2))


@pytest.mark.parametrize(
    "attributes",
    [
        lambda n: {"password": f"pw{n}"},
        lambda n: {"address": f"https://me:pw{n}@localhost"},
        lambda n: {"api_key": f"{KEY}{KEY}{n}", "client": [f"{KEY}{KEY}{n}"]},
    ],
)
def test_an_objects_password_is_not_in_its_fingerprint(attributes):
    assert fingerprint(**attributes(1)) == fingerprint(**attributes(2))
