"""From a corpus to the sentences that a model trains and predicts on."""
