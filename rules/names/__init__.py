"""Name matching: keys for equal names, and an index for similar ones."""
