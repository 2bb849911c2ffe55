"""Orchestration: gathers a catalog, and turns it into a site."""
