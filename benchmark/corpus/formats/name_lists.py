# FORWARD
from benchmark.corpus.name_lists import ListedNames as Names  # noqa: F401
from benchmark.corpus.name_lists import read_names as read_names
