# FORWARD
from benchmark.reports.pages.leaderboard import refresh_board as refresh_board
