# FORWARD
from benchmark.api.tag import Tagger as Tagger
from benchmark.api.tag import TextOptions as TextOptions
from benchmark.api.tag import load as load
from benchmark.api.tag import tag as tag
