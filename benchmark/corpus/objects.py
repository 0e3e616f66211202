# FORWARD
from benchmark.corpus.source import FoundCorpus as FoundCorpus
from benchmark.corpus.source import InMemory as InMemory
from benchmark.corpus.source import names_of as names_of
