"""Turns a catalog into Markdown pages. It needs no simulator, and runs no env code."""
