"""Work on the audit trail that needs the wired application: backtests, replays on Kafka, rebuilding."""
