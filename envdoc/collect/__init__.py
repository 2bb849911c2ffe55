"""Chooses which envs to study, and gathers them, their notes and the datasets into one catalog."""
