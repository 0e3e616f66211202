# FORWARD
from benchmark.registry.models import with_members as with_members
