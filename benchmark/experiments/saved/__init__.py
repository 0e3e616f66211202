"""Saved models: keeping a trained one, and loading it to tag with."""
