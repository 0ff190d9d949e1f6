"""Past reviews run again: replays, comparisons and backtests. None of it writes what a decision reads."""
