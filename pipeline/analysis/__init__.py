"""A language model reads documents; only what it can quote is kept."""
