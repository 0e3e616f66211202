# FORWARD
from benchmark.api.import_predictions import import_predictions as import_predictions
