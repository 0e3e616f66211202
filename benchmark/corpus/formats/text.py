# FORWARD
from benchmark.corpus.reading.files import InputFile as InputFile
from benchmark.corpus.reading.files import quoted as quoted
