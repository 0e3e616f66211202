# FORWARD
from benchmark.corpus.text.marks import TONE_MARKS as TONE_MARKS
from benchmark.corpus.text.marks import UNDER_MARKS as UNDER_MARKS
from benchmark.corpus.text.marks import Diacritics as Diacritics
from benchmark.corpus.text.marks import change_diacritics as change_diacritics
from benchmark.corpus.text.marks import letters as letters
from benchmark.corpus.text.marks import strip_marks as strip_marks
from benchmark.corpus.text.marks import strip_tones as strip_tones
