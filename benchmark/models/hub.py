"""What there is to say of a Hugging Face model without loading it."""

from contextlib import suppress
from pathlib import Path

from benchmark.problems import log

_MANY_UNKNOWN = 0.1


def hub_revision(name: str) -> str:
    """The hub's commit or, without a network, the cached one. Empty if there is no such model."""
    from huggingface_hub import hf_hub_download

    with suppress(OSError, ValueError):  # Loading the model says what is wrong with the name.
        return Path(hf_hub_download(name, "config.json")).parent.name
    return ""


def warn_of_unknown(name: str, share: float) -> bool:
    """Warn if the model does not know the script, and say whether that was so."""
    if share > _MANY_UNKNOWN:
        log.warning(
            f"{share:.0%} of the tokens are unknown to the vocabulary of {name}. "
            "It hardly knows this script, so expect little help from it."
        )
    return share > _MANY_UNKNOWN
