# FORWARD
from benchmark.corpus.text.prose import Passage as Passage
from benchmark.corpus.text.prose import learn_abbreviations as learn_abbreviations
from benchmark.corpus.text.prose import split_prose as split_prose
