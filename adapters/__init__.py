"""The pipeline's protocols on SQL, Redis, HTTP and files."""
