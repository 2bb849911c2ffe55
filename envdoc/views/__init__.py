"""Ways to look at a catalog: as columns, as one env's profile, and as differences."""
