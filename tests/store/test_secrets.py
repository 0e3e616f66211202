import json
import shutil

import pytest

import benchmark
from benchmark.store.secrets import without_secrets
from support import MEMORY, ROOT, bench, everything_in, plugin

KEY = "made-up-4f9a"
CLIENT = MEMORY + "    def __init__(self, api_key='', address=''): self.keys = api_key, address\n"


def test_a_secret_reaches_the_model_and_nothing_else(corpus, here):
    telling = "arguments[2].details.update(keys=self.keys, lengths=list(map(len, self.keys)))"
    model = plugin(here / "m.py", CLIENT, fit=telling)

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
    model = plugin(here / "m.py", CLIENT, fit="raise ValueError(f'refused {self.keys[0]}')")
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
        ("token", "a1b2c3d4e5f6g7h8i9", "***"),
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
