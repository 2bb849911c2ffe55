"""`python -m envdoc`."""

from envdoc.cli import main

main()
