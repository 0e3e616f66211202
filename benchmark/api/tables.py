# FORWARD
from benchmark.api.table import table as table
