"""Models that need torch. Only their catalogue is light to import."""
