"""Hugging Face models: how they read sentences, as a tagger and as a frozen encoder."""
