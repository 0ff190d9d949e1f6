"""Real servers as local processes, for tests, chaos runs, benchmarks and `make services`."""
