"""Seconds for each command: the first time, a later time, and as a function in a warm process."""

import time
from collections import deque
from collections.abc import Iterator
from pathlib import Path

from corpora import MILLION, masakhaner2, million_tokens, write_text
from measure import bench

import benchmark
from benchmark.corpus.writers import render

FUNCTIONS = {"import": "import_predictions", "list": "available"}
# None of these is in a dataset below, so `suggest` finds all of their text unlabelled.
RAW_LANGUAGES = ["pcm", "twi", "sna", "tsn", "lug", "luo", "zul", "wol", "fon", "ewe"]


def calls(data, tokens, out):
    """Each command's label, arguments and options. Later ones use what earlier ones store."""
    test = benchmark.export(data, out=f"{out}-splits").files["test"]
    write_text(text := Path(f"{out}.txt"), masakhaner2(RAW_LANGUAGES, tokens))
    plan = Path(f"{out}.toml")
    plan.write_text(f'datasets = "{data}"\nmodels = "lookup,crf"\nfeatures = "WIF"\nseeds = 1')
    table = {"dataset": data, "out": out}
    curve = {**table, "seeds": 1, "fractions": "30,100"}
    yield "run", [], {**table, "seeds": 1}
    yield "curve", [], curve
    yield "import", [test], {**table, "name": "x"}
    yield "compare", ["crf", "x"], table
    yield "errors", ["crf"], table
    yield "table", [], table
    yield "plot", [], table
    yield "leaderboard", [], {"out": out}
    yield "curve --select", [], {**curve, "select": "random,uncertain"}
    yield "sweep", [plan], {"out": out}
    benchmark.run(**table, seeds=1, save=f"{out}/model")
    yield "tag", [f"{out}/model", text], {}
    yield "suggest", [text], {**table, "count": 100}
    yield "review", [data], {"out": out}
    yield "check", [data], {}
    yield "export", [data], {"out": f"{out}/splits"}
    yield "score", [test, test], {}
    yield "list", [], {}


def as_function(name, arguments, options):
    started = time.perf_counter()
    result = getattr(benchmark, FUNCTIONS.get(name, name))(*arguments, **options)
    if isinstance(result, Iterator):  # `tag` works only as its lines are asked for.
        deque(result, maxlen=0)
    return time.perf_counter() - started


def on_dataset(data, tokens):
    """`tokens` is the size of the raw text for `tag` and `suggest`."""
    cache = str(Path(f"cache-{data}").resolve())
    for label, arguments, options in calls(data, tokens, f"all-{data}"):
        name = label.split()[0]
        words = [name, *arguments, *(f"--{key}={value}" for key, value in options.items())]
        first, later = (bench(*words, BENCH_CACHE=cache).seconds for _ in range(2))
        warm = as_function(name, arguments, options)
        print(f"{data:14} {label:15} {first:6.2f} {later:6.2f} {warm:6.2f}", flush=True)


def every_command():
    Path("million.conll").write_text(render(million_tokens(), "conll"), "utf-8")
    for data, tokens in [("yoruba-sample", 5000), ("yoruba", 80_000), ("million.conll", MILLION)]:
        on_dataset(data, tokens)
