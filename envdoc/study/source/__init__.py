"""What an env and its source say without being played."""
