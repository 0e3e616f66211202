"""nerbench beside its peers, in one run: compare.py [JOB ...]. Use an idle Linux machine."""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from contextlib import chdir
from dataclasses import replace
from pathlib import Path

import plain_crfsuite as plain
from measure import HERE, bench, middle, python, ratio
from one_by_one import one_by_one
from seqeval.metrics import f1_score

import benchmark
from benchmark.corpus.schemes import encode
from benchmark.corpus.writers import render
from benchmark.store.results import Store

PLAIN = HERE / "plain_crfsuite.py"
ENCODER = "FacebookAI/xlm-roberta-base"
CORES = len(os.sched_getaffinity(0))
SOURCES = "masakhaner:all,masakhaner2:bam+bbj+fon+hau+ibo+kin+lug+luo+nya+pcm+swa+wol+xho+yor"


def sentences(dataset, split):
    path = benchmark.export(dataset, out=dataset.replace(":", "-")).files[split]
    return benchmark.read_corpus(path).splits["all"]


def peer_training(folder, trainer):
    train, test = (plain.read(f"{folder}/{split}.conll") for split in ("train", "test"))
    templates = plain.templates_for("CF", "token", plain.WITH_POS)
    started = time.perf_counter()
    crf = plain.fit(train, templates, trainer)
    return time.perf_counter() - started, plain.f1(crf, test, templates)


def training():
    done = bench("run", "-d", "yoruba", "--jobs", 1, "--force", "--json", one_core=True)
    runs = json.loads(done.output)["runs"]
    seconds, f1 = (sum(run[key] for run in runs) / 3 for key in ("train_seconds", "f1"))
    for trainer in plain.TRAINERS:
        theirs, their_f1 = middle(lambda trainer=trainer: peer_training("yoruba", trainer))
        note = f"F1 {100 * f1:.2f} against {100 * their_f1:.2f}; {done.megabytes:.0f} MB"
        ratio(f"crf training, against {trainer}", seconds, theirs, note)


def command():
    theirs = middle(lambda: python(PLAIN, "run", "yoruba", one_core=True)).seconds

    def run(*options, cold=False, **how):
        out = tempfile.mkdtemp(dir=".")
        caches = {"BENCH_CACHE": f"{out}/cache", "NUMBA_CACHE_DIR": f"{out}/numba"} if cold else {}
        return bench("run", "-d", "yoruba", "--out", out, *options, **caches, **how)

    ratio(
        "bench run, one seed, one core", middle(lambda: run("--seeds", 1, one_core=True))[0], theirs
    )
    ratio(
        "bench run, very first, 3 seeds against one run", middle(lambda: run(cold=True))[0], theirs
    )


def curve():
    arguments = "curve", "-d", "yoruba", "-f", "WIF,WEF,CF", "--out"
    ours = middle(lambda: bench(*arguments, tempfile.mkdtemp(dir="."))).seconds
    ratio("bench curve, 72 runs", ours, python(PLAIN, "curve", "yoruba").seconds)


def million_tokens():
    found = [
        s
        for code in ("yor", "ibo", "kin", "nya", "swa", "hau")
        for s in sentences(f"masakhaner2:{code}", "train")
    ]
    tokens = 0
    return [s for s in found if (tokens := tokens + len(s)) <= 1_000_000]


def score():
    gold, chance = million_tokens(), random.Random(0)
    found = [replace(s, spans=tuple(e for e in s.spans if chance.random() < 0.8)) for s in gold]
    for name, side in [("gold.conll", gold), ("found.conll", found)]:
        Path(name).write_text(render(side, "conll"), "utf-8")
    ours = middle(lambda: bench("score", "gold.conll", "found.conll"))
    theirs = middle(lambda: python(HERE / "plain_seqeval.py", "gold.conll", "found.conll"))
    ratio("bench score, a million tokens", ours.seconds, theirs.seconds)


def tag():
    lines = [" ".join(sentence.tokens) + "\n" for sentence in million_tokens()]
    Path("million.txt").write_text("".join(lines), "utf-8")
    Path("three.txt").write_text("".join(lines * 3), "utf-8")
    bench("run", "-d", "yoruba", "--pos", "none", "--seeds", 1, "--save", "model")
    python(PLAIN, "save", "yoruba", "model.pickle")
    options = "--input", "tokens", "--format", "jsonl"
    ours, larger = (bench("tag", "model", f, *options) for f in ("million.txt", "three.txt"))
    note = f"{ours.megabytes:.0f} MB; {larger.megabytes:.0f} MB on three million"
    theirs = python(PLAIN, "tag", "model.pickle", "million.txt").seconds
    ratio("bench tag, a million tokens", ours.seconds, theirs, note)


def bootstrap():
    from benchmark.evaluation.significance import resample

    benchmark.run("masakhaner2:yor", seeds=1, out="bootstrap")
    store, gold = Store("bootstrap"), sentences("masakhaner2:yor", "test")
    (record,) = store.records()
    started = time.perf_counter()
    resample([[store.evaluations(record)["test"]]], 10_000)
    ours = time.perf_counter() - started
    found = store.predictions(record)["test"].spans
    pairs = [(encode(s.spans, len(s)), encode(f, len(s))) for s, f in zip(gold, found, strict=True)]
    started = time.perf_counter()
    for _ in range(10):
        f1_score(*zip(*random.choices(pairs, k=len(pairs)), strict=True))
    ratio(
        "10,000 resamples, against seqeval (10, scaled)",
        ours,
        1000 * (time.perf_counter() - started),
    )


def transfer():
    def run(**caches):
        options = "--transfer-from", SOURCES, "--seeds", 1, "--force"
        return bench("run", "-d", "yoruba", *options, one_core=True, **caches)

    theirs = peer_training("yoruba", "lbfgs")[0]
    first = run(BENCH_CACHE="transfer-cache")
    ratio(
        "transfer, first run, against lbfgs on the target",
        first.seconds,
        theirs,
        f"{first[1]:.0f} MB",
    )
    ratio("transfer, later runs", run(BENCH_CACHE="transfer-cache").seconds, theirs)


def scale():
    """Ten times masakhaner2:yor. Each copy's words are made its own, so features grow too."""
    for times in (1, 10):
        Path(f"x{times}").mkdir()
        for split in ("train", "test"):
            copies = [
                replace(s, tokens=tuple(token + "bdfgjklmnp"[copy] for token in s.tokens))
                for s in sentences("masakhaner2:yor", split)
                for copy in range(times)
            ]
            Path(f"x{times}/{split}.txt").write_text(render(copies, "conll"), "utf-8")
    small, large = (
        bench("run", "-d", name, "--seeds", 1, "--out", "scale") for name in ("x1", "x10")
    )
    print(
        f"Ten times the data: {large.seconds:.1f} s against {small.seconds:.1f} s, "
        f"{large.seconds / small.seconds:.1f} times as long, in {large.megabytes:.0f} MB"
    )


def sweep():
    def run(seeds, jobs):
        Path("plan.toml").write_text(f'datasets = "masakhaner:hau+ibo+swa+yor"\nseeds = {seeds}')
        return bench("sweep", "plan.toml", "--jobs", jobs, "--out", tempfile.mkdtemp(dir="."))

    few, one, two = run(4, 2), run(24, 1), run(24, 2)
    note = f"{two.megabytes:.0f} MB; {few.megabytes:.0f} MB for 16 runs"
    ratio("a sweep of 96 runs, two jobs against one", two.seconds, one.seconds, note)


def every_command():
    """Seconds for the first command, a later one, and the Python function in a warm process."""
    Path("million.conll").write_text(render(million_tokens(), "conll"), "utf-8")
    for data in ("yoruba-sample", "yoruba", "million.conll"):
        out, cache = f"all-{data}", {"BENCH_CACHE": str(Path(f"cache-{data}").resolve())}
        test = benchmark.export(data, out=f"{out}-splits").files["test"]
        table = {"dataset": data, "out": out}
        calls = [
            ("run", "run", [], {**table, "seeds": 1}),
            ("curve", "curve", [], {**table, "seeds": 1, "fractions": "30,100"}),
            ("import", "import_predictions", [test], {**table, "name": "x"}),
            ("compare", "compare", ["crf", "x"], table),
            ("errors", "errors", ["crf"], table),
            ("leaderboard", "leaderboard", [], {"out": out}),
            ("check", "check", [data], {}),
            ("export", "export", [data], {"out": f"{out}/splits"}),
            ("score", "score", [test, test], {}),
            ("list", "available", [], {}),
        ]
        for name, function, arguments, options in calls:
            words = [name, *arguments, *(f"--{key}={value}" for key, value in options.items())]
            first, later = (bench(*words, **cache).seconds for _ in range(2))
            started = time.perf_counter()
            getattr(benchmark, function)(*arguments, **options)
            warm = time.perf_counter() - started
            print(f"{data:14} {name:12} {first:6.2f} {later:6.2f} {warm:6.2f}")


def neural():
    sys.stdout.flush()
    subprocess.run([sys.executable, HERE / "neural.py"], check=True)


def fine_tuning(dataset):
    share_of_an_epoch = os.environ.get("BENCH_EPOCH_SHARE", 1)  # One takes 20 minutes on yoruba.
    return float(python(HERE / "fine_tuning.py", dataset, share_of_an_epoch, CORES).output)


def with_encoder(dataset, *options, seeds=1):
    """On all cores, as the peer is, with a cache that starts empty for each dataset."""
    how = "--encoder", ENCODER, "--threads", CORES, "--device", "cpu", "--seeds", seeds
    cache = Path(f"cache-{dataset.replace(':', '-')}").resolve()
    done = bench("run", "-d", dataset, *options, *how, BENCH_CACHE=str(cache))
    return done.seconds, f"{done.megabytes:.0f} MB"


def encoder():
    ours, memory = with_encoder("masakhaner:luo", "--model", "idcnn-crf")
    theirs = fine_tuning("masakhaner:luo")
    ratio("idcnn-crf with an encoder, against transformer", ours, theirs, memory)


def ensemble():
    options = "--model", "ensemble", "--transfer-from", "masakhaner:all,masakhaner2:all"
    first, further = (with_encoder("yoruba", *options, seeds=seeds) for seeds in (1, 2))
    theirs = fine_tuning("yoruba")
    ratio("ensemble, first run, against transformer", first[0], theirs, first[1])
    ratio("ensemble, a further seed", further[0], theirs, further[1])


JOBS = [
    training,
    command,
    score,
    tag,
    one_by_one,
    bootstrap,
    transfer,
    scale,
    sweep,
    curve,
    every_command,
    neural,
    encoder,
    ensemble,
]

if __name__ == "__main__":
    if (mirror := os.environ.get("BENCH_MIRROR")) and "://" not in mirror:
        os.environ["BENCH_MIRROR"] = str(Path(mirror).resolve())
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        benchmark.export("yoruba", out="yoruba")
        for job in JOBS:
            if job.__name__ in sys.argv[1:] or not sys.argv[1:]:
                job()
