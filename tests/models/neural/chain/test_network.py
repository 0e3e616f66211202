import itertools

import numpy as np
import pytest

from benchmark.corpus.types import Sentence, Span
from benchmark.features.numbering import UNSEEN
from benchmark.linear_chain.labels import SpanLabels

pytest.importorskip("torch", reason="needs the 'neural' extra")

import torch

from benchmark.models.neural.chain.fitting import EntitySwapper
from benchmark.models.neural.chain.network import (
    BiLSTM,
    ChainLoss,
    CharacterCNN,
    IteratedDilatedCNN,
    RowConvolution,
)
from benchmark.models.neural.chain.vocabulary import Vocabulary
from benchmark.models.neural.training import MOST_CELLS, Dropout, by_length, shuffled_by_length


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def test_loss_and_gradients_equal_a_sum_over_all_paths():
    allowed = SpanLabels(["PER"]).allowed
    scores = torch.randn(5, 5, requires_grad=True)
    transitions = torch.randn(6, 6, requires_grad=True)

    def score(path, rows):
        steps = list(itertools.pairwise([5, *path, 5]))
        if not all(allowed[step] for step in steps):
            return torch.tensor(-np.inf)
        return sum(transitions[step] for step in steps) + rows[range(len(path)), path].sum()

    expected = 0
    for gold, rows in (([1, 3, 0], scores[:3]), ([0, 4], scores[3:])):
        paths = itertools.product(range(5), repeat=len(gold))
        expected += torch.stack([score(list(p), rows) for p in paths]).logsumexp(0) - score(
            gold, rows
        )
    loss = ChainLoss.apply(
        scores, transitions, np.array([1, 3, 0, 0, 4]), np.array([3, 2]), allowed
    )

    torch.testing.assert_close(loss, expected, atol=1e-3, rtol=0)
    ours, theirs = (torch.autograd.grad(3 * x, [scores, transitions]) for x in (loss, expected))
    torch.testing.assert_close(ours, theirs, atol=1e-3, rtol=0)


def test_two_one_way_lstms_equal_a_packed_bidirectional_one():
    ours, theirs = BiLSTM(4, 3), torch.nn.LSTM(4, 3, bidirectional=True)
    forward, backward = (lstm.state_dict() for lstm in ours.directions)
    theirs.load_state_dict({**forward, **{f"{name}_reverse": w for name, w in backward.items()}})
    tokens, lengths = torch.randn(9, 4), [2, 6, 1]
    packed = torch.nn.utils.rnn.pack_sequence(tokens.split(lengths), enforce_sorted=False)
    expected = torch.cat(torch.nn.utils.rnn.unpack_sequence(theirs(packed)[0]))
    torch.testing.assert_close(ours(tokens, np.array(lengths))[-1], expected)


def test_convolutions_do_not_reach_into_another_sentence():
    encoder = IteratedDilatedCNN(4, 8, iterations=3).eval()
    tokens, lengths = torch.randn(12, 4), [2, 9, 1]
    alone = [encoder(one, np.array([len(one)]))[-1] for one in tokens.split(lengths)]
    torch.testing.assert_close(encoder(tokens, np.array(lengths))[-1], torch.cat(alone))


def test_iterations_share_weights_and_widen_the_view():
    def view_and_size(iterations):
        encoder = IteratedDilatedCNN(4, 8, iterations).eval()
        tokens = torch.randn(101, 4, requires_grad=True)
        encoder(tokens, np.array([101]))[-1][50, 0].backward()
        return int(tokens.grad.any(dim=1).sum()), sum(p.numel() for p in encoder.parameters())

    (narrow, size), (wide, same_size) = view_and_size(1), view_and_size(3)
    assert wide > 2 * narrow
    assert size == same_size


def test_a_spelling_does_not_depend_on_the_words_beside_it():
    sentences = [Sentence(("a", "", "bcd", " ", "bcd" * 20, "\u200b"))]
    vocabulary = Vocabulary.of(sentences, "token", pos=True, diacritics=True)
    letters = vocabulary.encode(sentences).letters
    network = CharacterCNN(len(vocabulary.letters))
    together = network(letters)
    torch.testing.assert_close(together, torch.cat([network(word[None]) for word in letters]))
    assert len(together.unique(dim=0)) == len(letters)


def test_bigrams_lie_on_both_sides_of_a_character_and_stop_at_the_sentence():
    vocabulary = Vocabulary.of([Sentence(("北", "京"))] * 2, "character", pos=True, diacritics=True)
    sentences = [Sentence(("北",)), Sentence(()), Sentence(("京",)), Sentence(("北", "京"))]
    first, second, north, capital = vocabulary.encode(sentences).rows[:, -2:].tolist()
    assert north[1] == capital[0] != UNSEEN
    assert (first, second) == ([north[0], UNSEEN], [UNSEEN, capital[1]])


def test_a_swapped_entity_keeps_its_type_its_place_and_legal_labels():
    train = [
        Sentence(("Adé", "lọ", "Èkó"), (Span(0, 1, "PER"), Span(2, 3, "LOC"))),
        Sentence(("rí", "Bọ́lá", "Ìgè", "."), (Span(1, 3, "PER"),)),
    ]
    labels = SpanLabels(["LOC", "PER"])
    encoded = Vocabulary.of(train, "token", pos=True, diacritics=True).encode(train)
    swapper, random = EntitySwapper(train, encoded, 0.9), np.random.RandomState(0)
    seen = set()
    for _ in range(30):
        batch = swapper.batch([1, 0], random)
        for tokens in np.split(batch.tokens, batch.lengths[:1]):
            words = " ".join(encoded.distinct[word] for word in encoded.words[tokens])
            seen.add((words, " ".join(labels.names[n] for n in labels.encode(train)[tokens])))
    assert seen == {
        ("Adé lọ Èkó", "S-PER O S-LOC"),
        ("Bọ́lá Ìgè lọ Èkó", "B-PER E-PER O S-LOC"),
        ("rí Adé .", "O S-PER O"),
        ("rí Bọ́lá Ìgè .", "O B-PER E-PER O"),
    }


def test_dropout_drops_its_share_and_keeps_the_mean():
    dropped = Dropout(0.25)(torch.ones(300, 301))
    assert (dropped == 0).float().mean() == pytest.approx(0.25, abs=0.01)
    assert dropped.mean() == pytest.approx(1, abs=0.02)


def test_batches_hold_every_sentence_once_and_a_huge_one_alone():
    lengths = [3, 0, MOST_CELLS + 1, 5, 4, 3]
    assert by_length(lengths, 3) == [[0, 5, 4], [3], [2]]
    shuffled = shuffled_by_length(lengths, 2, np.random.RandomState(0))
    assert sorted(itertools.chain(*shuffled)) == [0, 2, 3, 4, 5]


@pytest.mark.parametrize(("rows", "dilation"), [(9, 1), (9, 4), (3, 4), (1, 1)])
def test_the_convolution_and_its_gradient_are_torchs(rows, dilation):
    layer, values = RowConvolution(5, 3, dilation), torch.randn(rows, 5, requires_grad=True)
    weight = layer.weight[:, 0].transpose(1, 2)
    theirs = torch.conv1d(values.T, weight, layer.bias, padding=dilation, dilation=dilation).T
    results = [
        [found, *torch.autograd.grad(found.square().sum(), [values, *layer.parameters()])]
        for found in (layer(values), theirs)
    ]
    torch.testing.assert_close(*results)
