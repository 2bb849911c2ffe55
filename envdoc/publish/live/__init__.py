"""The site while it is being written: served on loopback, and rebuilt when a file is saved."""
