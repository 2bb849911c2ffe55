"""Reads robot datasets into `Dataset` records. `export` writes an env's metadata in the same formats.

    path ─> files ─> JSON objects, or rows of Parquet ─> a `Part` for each file ─> `merge` ─> Dataset

`reader` leads the way. A format is a module with a `JsonKind` for each kind of object in its files, listed in
`reader.KINDS`. `frames` adds what a folder's frames give.

What must stay true:

- Content tells a file's format. Its name and place only tell which dataset it belongs to.
- Nothing that a file names is imported or run.
- Files are streamed. Of an episode, no more than its index, its length and its task are kept.
- A damaged file is named with its cause. In a folder, it does not hide what the other files say.
"""
