"""What must last, on SQLite or PostgreSQL with one schema."""
