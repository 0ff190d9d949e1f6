"""Kafka: topics, the stage runner, delivery and the audit sink."""
