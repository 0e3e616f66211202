"""The chat that asks about a sentence: a prompt, and the most similar sentences as examples."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmark.corpus.text.tokens import join_tokens
from benchmark.corpus.types import Sentence, Unit
from benchmark.problems import BenchError, unknown

DEFAULT = """\
Find the named entities in the user's sentence. The entity types are: {types}.
Answer with a JSON list and nothing else: [{"text": "...", "type": "..."}].
Copy each entity exactly as the sentence spells it, in the order of the sentence.
List an entity as often as it occurs. If there is none, answer [].
"""

_KNOWN = ("{types}", "{examples}", "{sentence}")
# Other braces, such as those of JSON, are text.
_PLACEHOLDER = re.compile(r"\{\{ *[^\W\d]\w* *\}\}|\{ *[^\W\d]\w* *\}")

# Pieces of words find inflected names too. A character of Chinese or Yi is a syllable already.
_NGRAM_LENGTHS = {"token": (3, 4), "character": (1, 2)}
_SCORES_AT_ONCE = 2_000_000


def read_prompt(file: str, examples: int) -> str:
    """The text of a prompt file, checked; or without a file, the default."""
    if not file:
        return DEFAULT
    try:
        prompt = Path(file).expanduser().read_text("utf-8-sig")
    except (OSError, ValueError) as error:
        reason = error.strerror if isinstance(error, OSError) else "it is not UTF-8"
        raise BenchError(f"llm.prompt names a file, and {file} cannot be read: {reason}.") from None
    if not prompt.strip():
        raise BenchError(f"The prompt in {file} is empty.")
    for found in _PLACEHOLDER.finditer(prompt):
        if found[0] not in _KNOWN:
            line = prompt.count("\n", 0, found.start()) + 1
            raise BenchError(f"{file}:{line}: {unknown('placeholder', found[0], _KNOWN)}")
    if examples and "{sentence}" in prompt and "{examples}" not in prompt:
        raise BenchError(f"{file} has {{sentence}}, so it needs {{examples}} too, or examples=0.")
    return prompt


def messages(
    prompt: str, types: Sequence[str], examples: Sequence[Sentence], sentence: Sentence, unit: Unit
) -> list[dict[str, str]]:
    """What the prompt has no placeholder for follows it, as the turns of a chat."""
    solved = [(join_tokens(one.tokens, unit)[0], _solution(one, unit)) for one in examples]
    text = join_tokens(sentence.tokens, unit)[0]
    values = {
        "{types}": ", ".join(types),
        "{examples}": "\n\n".join(f"Sentence: {asked}\nEntities: {said}" for asked, said in solved),
        "{sentence}": text,
    }
    filled = _PLACEHOLDER.sub(lambda found: values[found[0]], prompt).strip()
    if "{sentence}" in prompt:
        return [{"role": "user", "content": filled}]
    turns = [("system", filled)]
    if "{examples}" not in prompt:
        for asked, said in solved:
            turns += [("user", asked), ("assistant", said)]
    return [{"role": role, "content": content} for role, content in [*turns, ("user", text)]]


def _solution(example: Sentence, unit: Unit) -> str:
    entities = [
        {"text": join_tokens(example.tokens[span.start : span.end], unit)[0], "type": span.type}
        for span in example.spans
    ]
    return json.dumps(entities, ensure_ascii=False)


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
