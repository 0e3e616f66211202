# FORWARD
from benchmark.reports.render.files import file_stem as file_stem
