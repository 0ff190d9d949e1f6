"""Rule language, list formats and matching. Takes values and returns values."""
