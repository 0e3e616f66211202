from benchmark import Sentence, Span
from benchmark.evaluation import mistakes

GOLD = (Span(0, 1, "PER"), Span(2, 3, "LOC"), Span(4, 6, "ORG"), Span(7, 8, "PER"))
PREDICTED = (Span(0, 1, "PER"), Span(2, 3, "ORG"), Span(4, 5, "ORG"), Span(8, 9, "LOC"))
TEXT = mistakes.TestText([Sentence(tuple("abcdefghi"), GOLD)], [{("a",), ("h",)}], "token")


def test_each_kind_of_mistake_is_counted_once():
    found = mistakes.analyse(TEXT, [PREDICTED], [["PER"]])
    assert found["counts"] == dict(zip(mistakes.KINDS, [1, 1, 1, 1, 2], strict=True))
    assert found["confusion"]["LOC"] == {"ORG": 1}
    assert found["by_familiarity"]["seen"]["recall"] == 0.5
    assert found["by_length"]["2"]["gold"] == 1
    boundary = next(m for m in found["commonest"] if m["kind"] == "wrong_boundary")
    assert (boundary["gold"]["text"], boundary["predicted"]["text"]) == ("e f", "e")


def test_differences_between_two_systems():
    found = mistakes.differences(TEXT, [PREDICTED], [GOLD[1:3]])
    assert [found[key] for key in ("both", "only_a", "only_b", "neither")] == [0, 1, 2, 1]
    assert found["only_a_examples"][0]["gold"]["text"] == "a"
