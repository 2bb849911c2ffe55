"""Writes to disk. Each module serves a command:

- `build` gathers a catalog, has `pages` write what is rendered from it, and has `mkdocs_runner` make the HTML.
- `serve` builds again whenever `saves` sees that an input was saved.
- `documents` rewrites regions for `sync`.
- `scaffold` writes the files of `init` and `note`. `installation` tells it what CI must install.

Nothing that a person wrote is lost: a page is replaced or removed only if it is as envdoc left it, a document changes
only inside its regions, and `init` never overwrites. An interrupted run leaves each file, and the site, old or new.
"""
