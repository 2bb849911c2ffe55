site_name: envdoc
docs_dir: site/docs
site_dir: site/html

theme:
  name: material
  custom_dir: site/theme
  font: false  # no requests to another host
  features: [navigation.tabs, content.code.copy]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      toggle: {icon: material/weather-night, name: Switch to dark mode}
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      toggle: {icon: material/weather-sunny, name: Switch to light mode}

extra:
  repository: !ENV [ENVDOC_REPOSITORY, ""]  # the theme writes it in place of the manual's placeholder

nav:
  - Home: index.md
  - Environments: envs/index.md
  - Datasets: datasets/index.md
  - Manual:
      - Look at envs:
          - manual/getting-started.md
          - manual/any-env.md
          - manual/agents.md
          - manual/datasets.md
          - manual/safety.md
      - Maintain a suite:
          - manual/own-suite.md
          - manual/gate.md
          - manual/documents.md
          - manual/hosting.md
          - manual/templates.md
          - manual/performance.md
      - How it works:
          - manual/method.md
          - manual/scores.md
          - manual/accuracy.md
          - manual/architecture.md
  - Reference:
      - reference/commands.md
      - reference/config.md
      - reference/columns.md
      - reference/notes.md
      - reference/rules.md
      - reference/catalog.md
      - reference/python.md

# With every env in the nav, the build grows with the square of their number.
not_in_nav: |
  /envs/*/
  /datasets/*/

markdown_extensions:
  - attr_list
  - pymdownx.superfences
  - toc: {permalink: true, toc_depth: 4}
