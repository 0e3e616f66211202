"""The tokenizer that is learnt from a corpus."""
