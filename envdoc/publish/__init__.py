"""Writes to disk: pages, previews, the built site, regions of documents, and the files of `init`."""
