"""The models that Flair trains."""
