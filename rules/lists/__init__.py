"""Watchlists: the common entry, the publishers' formats, and screening against them."""
