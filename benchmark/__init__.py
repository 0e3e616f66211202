"""A benchmark harness for named entity recognition in low-resource languages."""
