"""The training sentences that are most like a given one."""

from collections.abc import Iterator, Sequence

from benchmark.corpus.tokenize import join_tokens
from benchmark.corpus.types import Sentence, Unit

# Pieces of words find inflected names too. A character of Chinese or Yi is a syllable already.
_NGRAM_LENGTHS = {"token": (3, 4), "character": (1, 2)}
_SCORES_AT_ONCE = 2_000_000


def most_similar(
    train: Sequence[Sentence], sentences: Sequence[Sentence], count: int, unit: Unit
) -> Iterator[list[Sentence]]:
    """For each sentence, `count` of train, by the cosine of character n-grams under TF-IDF.

    The most similar comes first, and of equals the earlier. A repeated sentence counts once.
    """
    if not count or not train:
        yield from ([] for _ in sentences)
        return
    import numpy as np
    from sklearn.feature_extraction.text import TfidfVectorizer

    def texts(some: Sequence[Sentence]) -> list[str]:
        return [join_tokens(sentence.tokens, unit)[0] for sentence in some]

    distinct = list(dict.fromkeys(Sentence(s.tokens, s.spans) for s in train))
    vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=_NGRAM_LENGTHS[unit])
    by_ngram = vectorizer.fit_transform(texts(distinct)).T.tocsr()
    count, step = min(count, len(distinct)), max(1, _SCORES_AT_ONCE // len(distinct))
    for start in range(0, len(sentences), step):
        vectors = vectorizer.transform(texts(sentences[start : start + step]))
        # Rounded, so that the last digits of a sum decide nothing.
        for scores in (vectors @ by_ngram).toarray().round(9):
            best = np.flatnonzero(scores >= np.partition(scores, -count)[-count])
            yield [distinct[i] for i in best[np.argsort(-scores[best], kind="stable")[:count]]]
