"""Leaderboards, plots, exports and terminal views of stored records."""
