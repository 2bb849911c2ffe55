name: envdoc
on: [push, pull_request]
permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
{% include "project/install.yml" %}
      - run: envdoc check --format github
