"""Speed and memory on real Kafka and Redis, each figure beside its baseline. See docs/benchmarks.md."""
