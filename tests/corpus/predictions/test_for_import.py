"""Outside predictions for `bench import`."""

import json
from functools import cache

import pytest

from benchmark.corpus.corpora import read_corpus
from benchmark.corpus.predictions.for_import import read_predictions
from benchmark.corpus.reading.schema import ReadOptions
from benchmark.corpus.types import Sentence, Span
from benchmark.corpus.writers import render
from benchmark.problems import BenchError

GOLD = (
    Sentence(("Fásitì", "Èkó", "wà", "ní", "Èkó", "."), (Span(0, 2, "ORG"), Span(4, 5, "LOC"))),
    Sentence(("Adé", "'s", "ìwé")),
)
IDS = ["test-1", "test-2"]


@pytest.fixture
def align(write):
    def align(content, name="p.jsonl", **options):
        return read_predictions(write(name, content), GOLD, IDS, **options)

    return align


def first(entities, **fields):
    return [{"id": "test-2", "entities": []}, {"id": "test-1", "entities": entities, **fields}]


def strings(*pairs):
    return [{"text": text, "type": kind} for text, kind in pairs]


@pytest.mark.parametrize(
    ("entities", "spans", "unmatched"),
    [
        (strings(("Fásitì Èkó", "A"), ("Èkó", "B")), [(0, 2, "A"), (4, 5, "B")], ()),
        (strings(("Èkó", "B"), ("Fásitì Èkó", "A")), [(0, 2, "A"), (4, 5, "B")], ()),
        (strings(("wà", "A"), ("Èkó", "B")), [(2, 3, "A"), (4, 5, "B")], ()),
        (strings(("Èkó", "A")), [(1, 2, "A")], ()),
        (strings(("Èkó", "A"), ("Èkó", "B"), ("Èkó", "C")), [(1, 2, "A"), (4, 5, "B")], ("C",)),
        (strings(("E\u0300ko\u0301.", "A")), [(4, 6, "A")], ()),
        (strings(("Eko", "A"), ("sitì", "B"), ("", "C")), [], ("B", "A", "C")),
        ([[0, 10, "A"], [16, 21, "B"]], [(0, 2, "A"), (4, 5, "B")], ()),
        ([[0, 9, "A"], [17, 99, "B"], [-3, 6, "C"]], [], ("A", "B", "C")),
        ([[0, 10, "A"], [7, 10, "B"]], [(0, 2, "A")], ("B",)),
        ([{"start": 1, "end": 3, "text": "ní", "type": "A"}], [(3, 4, "A")], ()),
    ],
)
def test_matching_rule(entities, spans, unmatched, align):
    aligned = align(first(entities))
    assert aligned.spans == [tuple(Span(*span) for span in spans), ()]
    assert aligned.unmatched == [unmatched, ()]


def test_types_are_mapped_whether_matched_or_not(align):
    aligned = align(first(strings(("wà", "DATE"), ("àná", "DATE"))), type_map={"DATE": "MISC"})
    assert (aligned.spans[0], aligned.unmatched[0]) == ((Span(2, 3, "MISC"),), ("MISC",))


def test_an_answer_in_a_code_fence_keyed_by_id(align):
    answer = json.dumps({"test-2": strings(("Adé", "PER")), "test-1": []})
    assert align(f"```json\n{answer}\n```\n", "p.txt").spans == [(), (Span(0, 1, "PER"),)]


def test_offsets_count_in_the_records_own_text(align):
    aligned = align(first([[18, 21, "LOC"]], text="Fasiti  Eko wa ni Eko."))
    assert (aligned.spans[0], aligned.respelled) == ((Span(4, 5, "LOC"),), 5)


@pytest.mark.parametrize(
    ("records", "message"),
    [
        (first([])[:1], "no prediction for 1 of 2 sentences, first test-1"),
        (first([]) + first([]), r":3: the id test-2 stands at .*:1 too"),
        ([{"id": "dev-1", "entities": []}], "'dev-1' is not one of test-1 to test-2"),
        ([{"id": n, "entities": []} for n in (1, 0)], "'1' is not one of"),
        ([{"entities": []}], "1 predicted sentences against 2"),
        (first([], text="The university is in Lagos ."), ":2: sentence 1 is other text"),
        ([{"entities": [[0, 1, "A"]]}, {"entities": "none"}], "expected a list of entities"),
    ],
)
def test_records_that_do_not_line_up_are_refused(records, message, align):
    with pytest.raises(BenchError, match=message):
        align(records)


@pytest.mark.parametrize("format", ["conll", "jsonl"])
def test_tags_come_back_in_any_order(format, align):
    content = render(GOLD[::-1], format, ids=IDS[::-1])
    assert align(content, f"p.{format}").spans == [GOLD[0].spans, ()]


def test_tags_need_no_tokens(align):
    aligned = align(
        [{"id": "test-2", "tags": ["B-X", "O", "O"]}, {"id": "test-1", "tags": ["O"] * 6}]
    )
    assert (aligned.spans, aligned.respelled) == ([(), (Span(0, 1, "X"),)], 0)


def test_gold_left_in_an_export_is_not_scored(align):
    exported = list(map(json.loads, render(GOLD, "jsonl", ids=IDS).splitlines()))
    rewritten = [row | {"entities": []} for row in exported]
    with pytest.raises(BenchError, match="disagree"):
        align(rewritten)
    assert align(rewritten, options=ReadOptions(columns="pred=entities")).spans == [(), ()]
    added = [row | {"output": strings(("Adé", "PER"))} for row in exported]
    assert align(added).spans == [(), (Span(0, 1, "PER"),)]


def test_words_are_split_for_a_character_corpus(write):
    gold = [Sentence(tuple("ꉢꀒꎂ")), Sentence(tuple("ꍏꇩ"))]
    path = write("p.txt", "ꉢ O\nꀒꎂ B-LOC\n\n[UNK] O\nꇩ B-PER\n")
    aligned = read_predictions(path, gold, IDS, "character")
    assert aligned.spans == [(Span(1, 3, "LOC"),), (Span(1, 2, "PER"),)]


def test_published_predictions(published, mirror):
    read = cache(read_corpus)
    for row in published:
        gold = read(mirror / row["gold"]).splits["all"]
        arguments = mirror / row["predictions"], gold, [f"test-{n + 1}" for n in range(len(gold))]
        if not row["f1_on_this_gold"]:
            with pytest.raises(BenchError, match=r":\d+: sentence \d+"):
                read_predictions(*arguments)
            continue
        aligned = read_predictions(*arguments)
        pairs = [(set(s.spans), set(spans)) for s, spans in zip(gold, aligned.spans, strict=True)]
        f1 = 200 * sum(len(a & b) for a, b in pairs) / sum(len(a) + len(b) for a, b in pairs)
        assert round(f1, 2) == float(row["f1_on_this_gold"])
        assert aligned.respelled == int(row["tokens_spelled_otherwise"])
