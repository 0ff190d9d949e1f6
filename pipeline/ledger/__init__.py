"""The audit node: revisions, the hash chain, and what must be decided again."""
