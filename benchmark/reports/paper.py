# FORWARD
from benchmark.reports.publication.yoruba_study import NAME as NAME
from benchmark.reports.publication.yoruba_study import YorubaStudy as PaperStudy
