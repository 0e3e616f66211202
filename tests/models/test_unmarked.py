import numpy as np

import benchmark
from benchmark import Sentence
from benchmark.corpus.text.marks import change_diacritics
from benchmark.models.unmarked import TrainingSpellings
from support import made_up


def test_an_epoch_has_each_sentence_in_one_spelling():
    train = [*made_up(200), Sentence(("plain",))]
    spellings = TrainingSpellings(train, 0.25)
    drawn = [spellings.sentences[index] for index in spellings.draw(np.random.RandomState(0))]
    assert change_diacritics(drawn, "strip-all") == change_diacritics(train, "strip-all")
    assert 30 < sum(a != b for a, b in zip(drawn, train, strict=True)) < 70


def test_crf_hardly_needs_yorubas_marks(mirror, here):
    def loss(**settings):
        marked, bare = (
            benchmark.run("yoruba", seeds=1, settings=settings, test_diacritics=marks).runs[0].f1
            for marks in ("keep", "strip-all")
        )
        return marked - bare

    assert loss() < 0.02
    assert loss(unmarked=0) > 0.03
