"""Helpers that know nothing of envs: files, globs, wording and escaping."""
