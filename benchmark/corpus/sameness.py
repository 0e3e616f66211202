# FORWARD
from benchmark.corpus.text.sameness import letters_only as letters_only
from benchmark.corpus.text.sameness import plain_texts as plain_texts
from benchmark.corpus.text.sameness import repeated as repeated
