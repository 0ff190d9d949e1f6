"""The rule language: its vocabulary, loading, checking and evaluation."""
