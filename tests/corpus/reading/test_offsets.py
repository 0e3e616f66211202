"""What offsets count, and how entities are listed."""

import json
import unicodedata

import pytest

import benchmark
from benchmark.corpus.corpora import read_corpus
from benchmark.corpus.predictions.for_import import read_predictions
from benchmark.corpus.reading.schema import ReadOptions
from benchmark.corpus.types import Sentence, Span
from benchmark.problems import BenchError

TEXT = "👩🏾‍🌾 Ọ̀rẹ́ 🇳🇬 Bọ́lá dé Kano lánàá"
COUNTED = {
    "characters": [[14, 19, "PER"], [23, 27, "LOC"]],
    "utf-16": [[19, 24, "PER"], [28, 32, "LOC"]],
    "graphemes": [[8, 12, "PER"], [16, 20, "LOC"]],
}
WORDS = ["Adé", "Òjó", "dé", "Kano", "lánàá"]
FOUND = ["Adé Òjó/PER", "Kano/LOC"]


@pytest.mark.parametrize("counting", COUNTED)
def test_the_entities_show_what_offsets_count(counting, names):
    # Records on which all ways agree say nothing, however many come first.
    plain = [{"text": "Ade came", "label": [[0, 3, "PER"]]}] * 1500
    found = names("a.jsonl", [*plain, {"text": TEXT, "label": COUNTED[counting]}])
    assert found[-2:] == ["Bọ́lá/PER", "Kano/LOC"]


def test_a_few_sloppy_entities_do_not_change_the_counting(names):
    good = {"text": "Ọ̀rẹ́ Tunde dé Kano lánàá", "label": [[6, 11, "PER"]]}
    sloppy = {"text": "Ọ̀rẹ Tunde dé Kano", "label": [[4, 9, "PER"]]}
    assert names("a.jsonl", [good] * 5 + [sloppy]) == ["Tunde/PER"] * 5 + ["Tund/PER"]


def test_a_tie_is_refused_with_options_that_work(write, pasted):
    path = write("a.jsonl", [{"text": "😀ꉢꀒꎂꁧꀒ", "label": [[2, 4, "LOC"]]}])
    with pytest.raises(BenchError, match=r"a.jsonl:1: .* 'ꀒꎂ' or 'ꉢꀒ'") as refusal:
        read_corpus(path)
    options = str(refusal.value).partition("Choose with ")[2].split(" or ")
    starts = [read_corpus(path, pasted(o)).splits["all"][0].spans[0].start for o in options]
    assert starts == [2, 1]


def test_the_option_is_obeyed(read):
    record = {"text": unicodedata.normalize("NFD", "Adé lọ"), "label": [[0, 3, "PER"]]}
    with pytest.raises(BenchError, match=r"a.jsonl:1: .* from its mark"):
        read("a.jsonl", [record], offsets="characters")


def test_consonants_of_a_conjunct_are_graphemes_of_their_own(names):
    record = {"text": "क्या राम आया", "label": [[3, 5, "PER"]]}
    assert names("a.jsonl", [record], offsets="graphemes") == ["राम/PER"]


@pytest.mark.parametrize("text", [{}, {"text": " ".join(WORDS)}])
@pytest.mark.parametrize("spans", [[[0, 2, "PER"], [3, 4, "LOC"]], [[0, 1, "PER"], [3, 3, "LOC"]]])
def test_token_offsets_with_or_without_their_end(text, spans, names):
    assert names("a.jsonl", [{**text, "tokens": WORDS, "entities": spans}]) == FOUND


def test_token_offsets_that_may_stop_a_word_short_are_refused(names):
    records = [{"tokens": WORDS, "entities": [[0, 1, "PER"]]}]
    with pytest.raises(BenchError, match=r"a word short.* --offsets tokens"):
        names("a.jsonl", records)
    assert names("a.jsonl", records, offsets="tokens") == ["Adé/PER"]


def test_character_offsets_beside_tokens(names):
    spans = [[0, 7, "PER"], [11, 15, "LOC"]]
    assert names("a.jsonl", [{"text": " ".join(WORDS), "tokens": WORDS, "spans": spans}]) == FOUND


def test_token_offsets_keep_pos(read):
    [sentence] = read("a.jsonl", [{"tokens": ["a", "b"], "pos": ["N", "V"], "ner": [[0, 1, "X"]]}])
    assert sentence == Sentence(("a", "b"), (Span(0, 1, "X"),), ("N", "V"))


def test_word_numbers_in_a_text_need_the_option(names):
    records = [{"text": "Adéwálé Òjó dé Kano", "label": [[0, 2, "PER"], [3, 4, "LOC"]]}] * 2
    with pytest.raises(BenchError, match="--offsets characters or --offsets tokens"):
        names("a.jsonl", records)
    assert names("a.jsonl", records, offsets="tokens")[:2] == ["Adéwálé Òjó/PER", "Kano/LOC"]


def test_ends_that_are_included_are_known_by_the_words_they_would_cut(names):
    record = {"text": " ".join(WORDS), "label": [[0, 6, "PER"], [11, 14, "LOC"]]}
    assert names("a.jsonl", [record] * 2) == FOUND * 2


def test_a_table_cell_whose_line_ends_were_counted_as_two(names):
    label = json.dumps([{"start": 5, "end": 8, "text": "Adé", "labels": ["PER"]}])
    cell = label.replace('"', '""')
    assert names("a.csv", f'text,label\r\n"Mo.\r\nAdé dé","{cell}"\r\n') == ["Adé/PER"]


@pytest.mark.parametrize(
    "entities",
    [
        [[0.0, 3.0, "PER"]],
        [["0", "3.0", "PER"]],
        [{"start": 0.0, "end": 3.0, "label": "PER"}],
        {"start": [0], "end": [3], "label": ["PER"]},
    ],
)
def test_shapes_of_offsets(entities, names):
    assert names("a.jsonl", [{"text": "Adé dé", "entities": entities}]) == ["Adé/PER"]


def test_half_an_offset_is_refused(read):
    with pytest.raises(BenchError, match="not an entity"):
        read("a.jsonl", [{"text": "Adé dé", "entities": [[0, 2.5, "PER"]]}])


@pytest.mark.parametrize(
    "labels", ['{"7": "PER", "8": "LOC"}', '[{"id": 7, "text": "PER"}, {"id": 8, "text": "LOC"}]']
)
def test_integer_types_take_their_names_from_labels(labels, names, write):
    records = [{"text": " ".join(WORDS), "label": [[0, 7, 7], [11, 15, 8]]}]
    with pytest.raises(BenchError, match=r"a.jsonl:1: .* --labels 7=PER,8=NAME$"):
        names("a.jsonl", records, labels="7=PER")
    assert names("a.jsonl", records, labels="7=PER,8=LOC") == FOUND
    assert names("a.jsonl", records, labels=str(write("labels.json", labels))) == FOUND


@pytest.mark.parametrize("as_columns", [False, True])
def test_a_datasets_span_records_use_its_own_label_names(as_columns, tmp_path):
    datasets = pytest.importorskip("datasets")
    number, label = datasets.Value("int64"), datasets.ClassLabel(names=["LOC", "PER"])
    span, value = (
        {"start": number, "end": number, "label": label},
        {"start": 0, "end": 3, "label": 1},
    )
    feature, spans = [span], [value]
    if as_columns:
        feature, spans = datasets.Sequence(span), {key: [x] for key, x in value.items()}
    features = datasets.Features(text=datasets.Value("string"), spans=feature)
    datasets.Dataset.from_dict({"text": ["Adé dé"], "spans": [spans]}, features).save_to_disk(
        tmp_path
    )
    assert read_corpus(tmp_path).splits["all"][0].spans == (Span(0, 1, "PER"),)


def test_imported_offsets_count_characters_unless_told_otherwise(write):
    gold = [Sentence(("😀", "Adé", "dé"), (Span(1, 2, "PER"),))]
    for counting, offsets in {"utf-16": [3, 6], "tokens": [1, 2]}.items():
        path = write("p.jsonl", [{"id": "test-1", "entities": [[*offsets, 1]]}])
        missed = read_predictions(path, gold, ["test-1"], options=ReadOptions(labels="X,PER"))
        assert missed.unmatched == [("PER",)]
        assert missed.notes[-1].message.endswith(f"--offsets {counting}")
        told = ReadOptions(labels="X,PER", offsets=counting)
        assert read_predictions(path, gold, ["test-1"], options=told).spans == [gold[0].spans]


def test_imported_token_offsets_must_count_in_golds_tokens(write):
    path = write("p.jsonl", [{"tokens": ["Adé", "-", "Òjó"], "entities": [[0, 1, "PER"]]}])
    with pytest.raises(BenchError, match="has 3 tokens in the predictions and 2 in gold"):
        read_predictions(
            path, [Sentence(("Adé-Òjó", "dé"))], ["test-1"], options=ReadOptions(offsets="tokens")
        )


def test_the_option_reaches_the_files_of_an_import(here, write):
    for split in ("train", "test"):
        write(f"corpus/{split}.txt", f"😀 O\nAdé B-PER\n{split} O\n")
    path = write("p.jsonl", [{"id": "test-1", "entities": [[3, 6, "PER"]]}])
    done = benchmark.import_predictions(
        path, dataset=path.parent / "corpus", name="x", offsets="utf-16"
    )
    assert done.runs[0].f1 == 1
