import pytest

from benchmark import BenchError, Sentence, Span
from benchmark.models.llm.prompts import messages, most_similar, read_prompt

EXAMPLE = Sentence(("Adé", "{sentence}"), (Span(0, 1, "PER"),))
SOLVED = 'Sentence: Adé {sentence}\nEntities: [{"text": "Adé", "type": "PER"}]'


def chat(prompt):
    turns = messages(prompt, ["LOC", "PER"], [EXAMPLE], Sentence(("sí", "{types}")), "token")
    return [(turn["role"], turn["content"]) for turn in turns]


def test_what_has_no_placeholder_follows_as_turns():
    assert chat('{types} as {"text": 1}') == [
        ("system", 'LOC, PER as {"text": 1}'),
        ("user", "Adé {sentence}"),
        ("assistant", '[{"text": "Adé", "type": "PER"}]'),
        ("user", "sí {types}"),
    ]
    assert chat("{examples}") == [("system", SOLVED), ("user", "sí {types}")]
    assert chat("{examples}\n{sentence}") == [("user", SOLVED + "\nsí {types}")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"Tag\n{sentense}", r"prompt.txt:2: .*Did you mean '\{sentence\}'"),
        (b"{{ sentence }}", "Unknown placeholder"),
        (b"Tag {sentence}", r"needs \{examples\}"),
        (b" \n", "empty"),
        (b"\xe9", "not UTF-8"),
    ],
)
def test_a_bad_prompt_is_refused(here, content, message):
    (here / "prompt.txt").write_bytes(content)
    with pytest.raises(BenchError, match=message):
        read_prompt("prompt.txt", examples=5)


@pytest.mark.parametrize(
    ("unit", "cut", "train", "asked"),
    [
        ("token", str.split, ["mvua", "jua", "rais alisema", "rais wa Tanzania"], "rais mtanzania"),
        ("character", list, ["天气", "很好", "我在上海", "我去北京"], "我爱北京"),
    ],
)
def test_the_most_similar_examples_come_first_and_once(unit, cut, train, asked):
    train, asked = [Sentence(tuple(cut(text))) for text in train], [Sentence(tuple(cut(asked)))]
    assert list(most_similar(train * 2, asked, 3, unit)) == [[train[3], train[2], train[0]]]
    assert len(next(most_similar(train, asked, 99, unit))) == 4
    assert list(most_similar(train, asked, 0, unit)) == [[]]
