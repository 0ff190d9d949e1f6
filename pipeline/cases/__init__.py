"""What people do with cases: verdicts, the second person, appeals and assignments."""
