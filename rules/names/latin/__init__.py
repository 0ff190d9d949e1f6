"""Names in Latin letters, and in every script that is compared through them."""
