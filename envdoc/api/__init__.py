"""The Python face of envdoc. Every worker imports it, so each function imports what it needs when it is called."""
