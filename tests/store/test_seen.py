import hashlib
import json

from benchmark import Sentence, Span
from benchmark.store.seen import Seen

TRAINED = Sentence(("राम", "घर", "गया"), (Span(0, 1, "PER"),))
OTHER = Sentence(("रोमा", "घर", "गयी"), (Span(0, 1, "PER"),))


def test_a_saved_model_tells_vowel_signs_apart(tmp_path):
    for name, content in Seen.of([TRAINED], [], None, "token").files().items():
        (tmp_path / name).write_bytes(content)
    assert Seen.load(tmp_path).trained_on([TRAINED, OTHER], "token") == [TRAINED]


def test_hashes_made_without_vowel_signs_are_still_met(tmp_path):
    consonants = hashlib.blake2b("रमघरगय".encode(), digest_size=8).hexdigest()
    found = {"train": [consonants], "dev": [consonants], "test_set": ""}
    (tmp_path / "seen.json").write_text(json.dumps(found))
    seen = Seen.load(tmp_path)
    assert seen.trained_on([TRAINED], "token") == seen.tuned_on([TRAINED]) == [TRAINED]
    assert seen.was_scored_on("dev", [TRAINED])
