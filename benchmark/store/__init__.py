"""What is kept on disk: records of runs, saved models and caches."""
