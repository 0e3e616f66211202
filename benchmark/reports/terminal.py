# FORWARD
from benchmark.reports.render.terminal import show as show
from benchmark.reports.render.terminal import show_tagged as show_tagged
