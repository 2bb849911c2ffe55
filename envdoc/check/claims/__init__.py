"""Reads what a text states about an env into claims. The rules judge them."""
