import rude
from silent import Tagger as Tagger

rude.misbehave()
