# FORWARD
from benchmark.api.check import OneDataset as OneDataset
from benchmark.api.check import check as check
from benchmark.api.export import export as export
