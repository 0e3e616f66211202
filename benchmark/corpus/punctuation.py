# FORWARD
from benchmark.corpus.text.punctuation import Punctuation as Punctuation
from benchmark.corpus.text.punctuation import Tokens as Tokens
from benchmark.corpus.text.punctuation import learn_punctuation as learn_punctuation
