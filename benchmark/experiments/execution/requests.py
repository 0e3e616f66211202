# FORWARD
from benchmark.experiments.execution.job import RequestCounter as RequestCounter
