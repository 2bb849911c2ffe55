"""Looks on purpose for the rewards, endings and faults that random play misses."""
