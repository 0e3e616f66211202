# FORWARD
from benchmark.corpus.text.phrases import Phrases as Phrases
from benchmark.corpus.text.phrases import TypedPhrase as TypedPhrase
