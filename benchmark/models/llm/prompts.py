"""From a prompt, some examples and a sentence to the messages of a chat."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from benchmark.corpus.tokenize import join_tokens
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
