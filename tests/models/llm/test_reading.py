import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmark.models.llm.reading import entities_in

ADE, EKO = '{"text": "Adé", "type": "PER"}', '{"text": "Èkó", "type": "LOC"}'
BOTH = f"[{ADE}, {EKO}]"


def pairs(answer):
    found = entities_in(answer)
    return found and [(mention.text, mention.type) for mention in found]


@pytest.mark.parametrize(
    "answer",
    [
        BOTH,
        f"```json\n{BOTH}\n```",
        f"Here's the list [1], as you've asked [see below]:\n{BOTH}\nWith none, I'd say [].",
        f"{BOTH}\nSo the answer is {BOTH}",
        f'<think>Maybe [{{"text": "ní", "type": "LOC"}}]? Or [</think>\n{BOTH}',
        f"It could be [{ADE}].</think>{BOTH}",
        f'{{"entities": {BOTH}, "reason": "capitals"}}',
        f"{ADE}\n{EKO}",
        f"[{ADE}, {EKO},]",
        "[('Adé', 'PER'), ('Èkó', 'LOC')]",
        '[{"entity": "Adé", "label": "PER"}, {"name": "Èkó", "category": "LOC"}]',
        '{"PER": ["Adé"], "ORG": [], "LOC": ["Èkó"]}',
    ],
)
def test_answers_as_models_write_them(answer):
    assert pairs(answer) == [("Adé", "PER"), ("Èkó", "LOC")]


@pytest.mark.parametrize("answer", ["[]", "```\n[\n]\n```", '{"entities": []}', "{}", "None: []"])
def test_no_entities(answer):
    assert entities_in(answer) == []


@pytest.mark.parametrize(
    "answer",
    [
        "",
        "Adé is a person.",
        f"[{ADE}, {EKO}",
        f"[{ADE} {EKO}]",
        f"[{ADE}, ...]",
        '{"PER": [], "LOC": ["Èkó"',
        f"<think>It may be {BOTH}",
        f"[{ADE}] or perhaps [{EKO}]",
        '["Adé", "Èkó"]',
        f'[{ADE}, {{"text": "Èkó"}}]',
        '[{"text": "Adé", "type": ""}]',
        '{"error": "I cannot help"}',
        "[" * 5000 + '"a"' + "]" * 5000,
    ],
    ids=lambda answer: answer[:40],
)
def test_what_is_broken_is_not_read_in_part_or_as_no_entities(answer):
    assert entities_in(answer) is None


@given(st.lists(st.text("[]{}\"'\\ é`", min_size=1)))
def test_any_text_of_an_entity_survives(texts):
    answer = json.dumps([{"text": text, "type": "X"} for text in texts], ensure_ascii=False)
    assert pairs(f"It's this: {answer}") == [(text, "X") for text in texts]
