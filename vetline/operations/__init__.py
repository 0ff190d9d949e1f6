"""What operators need: status, checks of the set-up, gauges, and files to start from."""
