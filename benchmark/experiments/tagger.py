# FORWARD
from benchmark.experiments.saved.loading import load_tokenizer as load_tokenizer
from benchmark.experiments.saved.loading import open_finder as open_finder
