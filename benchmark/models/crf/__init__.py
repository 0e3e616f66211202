"""`crf`, and the feature-based chain that other learners share with it."""

from benchmark.models.crf.model import FeatureCRF as FeatureCRF  # FORWARD
from benchmark.models.crf.model import fitted_crf as fitted_crf  # FORWARD
