# FORWARD
from benchmark.api.leaderboard import leaderboard as leaderboard
