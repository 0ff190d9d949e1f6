"""Readers for watchlist files, and their downloads."""
