# FORWARD
from benchmark.corpus.text.tokens import CHARACTER as CHARACTER
from benchmark.corpus.text.tokens import UNSPACED as UNSPACED
from benchmark.corpus.text.tokens import Offsets as Offsets
from benchmark.corpus.text.tokens import Tokenizer as Tokenizer
from benchmark.corpus.text.tokens import is_unspaced as is_unspaced
from benchmark.corpus.text.tokens import join_tokens as join_tokens
from benchmark.corpus.text.tokens import nfc as nfc
from benchmark.corpus.text.tokens import sentence_at as sentence_at
from benchmark.corpus.text.tokens import split_at_spaces as split_at_spaces
from benchmark.corpus.text.tokens import squeeze as squeeze
from benchmark.corpus.text.tokens import token_offsets as token_offsets
from benchmark.corpus.text.tokens import tokenize as tokenize
