"""Entities that a model gives as text."""

import pytest

import benchmark
from benchmark import BenchError, Sentence, Span
from benchmark.models.validation import checked_output
from support import copy_plugin

SENTENCE = Sentence(("Adé", "rí", "Adé", "ní", "Ilé", "Ifẹ̀"))


@pytest.mark.parametrize(
    ("row", "spans", "unmatched"),
    [
        ([("Ilé Ifẹ̀", "LOC"), ["Adé", "PER"]], [(0, 1, "PER"), (4, 6, "LOC")], ()),
        ([{"text": "Adé", "type": "PER"}] * 3, [(0, 1, "PER"), (2, 3, "PER")], ("PER",)),
        ([{"word": "Adé", "label": "PER", "start": 7, "end": 10}], [(2, 3, "PER")], ()),
        ([("Adé", "PER"), Span(0, 1, "LOC")], [(0, 1, "LOC"), (2, 3, "PER")], ()),
        ([("Ade", "PER"), ("Il", "LOC"), ("", "X"), ("rí", "O")], [], ("PER", "LOC", "X")),
        (["B-PER", "O", "O", "O", "B-LOC", "I-LOC"], [(0, 1, "PER"), (4, 6, "LOC")], ()),
    ],
)
def test_text_is_placed_by_the_matching_rule(row, spans, unmatched):
    found = checked_output([row], [SENTENCE], "m", "test", "token")
    assert found == ([tuple(Span(*span) for span in spans)], [unmatched])


@pytest.mark.parametrize("item", [{"start": 0, "end": 1, "type": "PER"}, {"text": "Adé"}, (0, 1)])
def test_what_could_mean_several_things_is_refused(item):
    with pytest.raises(BenchError, match=r"sentence 1 .* is no tag"):
        checked_output([[item]], [SENTENCE], "m", "test", "token")


def test_an_invented_name_is_a_false_positive_before_and_after_saving(corpus, here):
    (honest,) = benchmark.run(corpus, copy_plugin("memory")).runs
    (fitted,) = benchmark.run(corpus, copy_plugin("inventing"), save="saved").runs
    (loaded,) = benchmark.run(corpus, "saved", trust_code=True).runs
    assert fitted.by_type["PER"]["predicted"] == honest.by_type["PER"]["predicted"] + 25
    assert loaded.by_type == fitted.by_type
    (line,) = benchmark.tag("saved", "Adé lọ", trust_code=True)
    assert [entity.text for entity in line.entities] == ["Adé"]
