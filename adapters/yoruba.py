"""Yorùbá with the types PER, LOC, ORG and MISC."""

from dataclasses import replace

from .masakhaner import MASAKHANER

YORUBA = replace(
    MASAKHANER.members["yor"],
    description="MasakhaNER 1.0 Yorùbá news, with predicted POS",
    type_map={"DATE": "MISC"},
    remark="MISC is dates here: it is MasakhaNER's DATE type.",
)
