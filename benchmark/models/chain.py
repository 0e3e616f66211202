# FORWARD
from benchmark.models.crf.chain import Chain as Chain
from benchmark.models.crf.chain import ChainSettings as ChainSettings
from benchmark.models.crf.chain import margins as margins
from benchmark.models.crf.chain import train_chain as train_chain
from benchmark.models.crf.chain import warm_up as warm_up
