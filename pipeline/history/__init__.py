"""Supplier memory: what earlier events say, as one review sees it."""
