- id: envdoc-check
  name: envdoc check
  description: Fail on undocumented envs, false docs and silent changes.
  entry: envdoc check
  language: system  # it must import the suite, so it runs in the project's own environment
  pass_filenames: false
  always_run: true

- id: envdoc-sync
  name: envdoc sync
  description: Rewrite the marked regions of the config's documents.
  entry: envdoc sync
  language: system
  pass_filenames: false
  always_run: true
