"""The description of `llm`, which needs neither its client nor scikit-learn."""

import pkgutil

from benchmark.models.protocol import ModelInfo, Settings

_TARGET = "benchmark.models.llm.model:LLM"


def _check(settings: Settings) -> None:
    """Building the model reads all of its settings, and sends nothing."""
    pkgutil.resolve_name(_TARGET)(**settings)


LLM = ModelInfo(
    target=_TARGET,
    description="A language model on an OpenAI-compatible server, shown similar examples",
    settings={
        "address": "",
        "model": "",
        "examples": 5,
        "prompt": "",
        "temperature": 0.0,
        "max_tokens": 1024,
        "extra_body": "",
        "concurrency": 4,
        "timeout": 300.0,
        "retries": 4,
    },
    ranges={
        "examples": (0, 10_000),
        "temperature": (0, 2),
        "max_tokens": (1, 1_000_000),
        "concurrency": (1, 256),
        "timeout": (0.01, 86_400),
        "retries": (0, 100),
    },
    check=_check,
    path_settings=("prompt",),
    unkeyed_settings=("concurrency", "timeout", "retries"),
    resources=lambda settings: ["pretrained LLM"],
    extra="llm",
    deterministic=lambda settings: not settings["temperature"],
    accepts=(),
    uses_pos=False,
    asks_server=True,
    memory_gb=0.5,
)
