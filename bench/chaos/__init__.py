"""The chaos run: a whole vetline under faults, held to its delivery promises. See docs/chaos.md."""
