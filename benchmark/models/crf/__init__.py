"""`crf`, and the feature-based chain that other learners share with it."""
