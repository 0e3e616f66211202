# FORWARD
from benchmark.experiments.execution.job import joined_details as joined_details
from benchmark.experiments.execution.job import joined_predictions as joined_predictions
