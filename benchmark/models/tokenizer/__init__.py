"""The tokenizer that is learnt from a corpus."""

from benchmark.models.tokenizer.model import CorpusTokenizer as CorpusTokenizer  # FORWARD
