"""The revision that the name of a Hugging Face model stands for today."""

from contextlib import suppress
from pathlib import Path


def hub_revision(name: str) -> str:
    """The hub's commit or, without a network, the cached one. Empty if there is no such model."""
    from huggingface_hub import hf_hub_download

    with suppress(OSError, ValueError):  # Loading the model says what is wrong with the name.
        return Path(hf_hub_download(name, "config.json")).parent.name
    return ""
