# FORWARD
from benchmark.reports.render.tables import MEASURES as MEASURES
from benchmark.reports.render.tables import MISSING as MISSING
from benchmark.reports.render.tables import Block as Block
from benchmark.reports.render.tables import Strong as Strong
from benchmark.reports.render.tables import Table as Table
from benchmark.reports.render.tables import percent as percent
from benchmark.reports.render.tables import visible as visible
