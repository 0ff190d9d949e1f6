"""What patterns alone can read in a document."""
