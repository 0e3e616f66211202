"""Importing this file makes another, called `ran`."""

from pathlib import Path

from memory import Tagger as Tagger

Path("ran").touch()
