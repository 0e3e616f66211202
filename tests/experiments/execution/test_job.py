from benchmark.corpus.types import Sentence, Span
from benchmark.experiments.execution.job import Job, run_job
from benchmark.models.protocol import Context
from benchmark.registry.models import find_model


def test_a_job_keeps_its_details_out_of_the_context_that_folds_share():
    crf, shared = find_model("crf"), Context()
    train = (Sentence(("Adé", "lọ"), (Span(0, 1, "PER"),)),)
    settings = {**crf.info.settings, "features": "CF"}
    result = run_job(Job(crf.code, settings, shared, train, (), [{"test": train}]), shared.progress)
    assert result.targets[0].details["features"] > 0
    assert shared.details == {}
