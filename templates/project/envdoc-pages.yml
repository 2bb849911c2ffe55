# In the repository's settings, set Pages to deploy from GitHub Actions.
name: envdoc pages
on:
  push:
    branches: [main, master]
  workflow_dispatch:
permissions:
  contents: read
concurrency: pages

jobs:
  build:
    runs-on: ubuntu-latest
{% include "project/install.yml" %}
      - name: Install OSMesa, for MuJoCo previews
        run: sudo apt-get update && sudo apt-get install -y libosmesa6
      - run: envdoc build
      - uses: actions/upload-pages-artifact@v5
        with:
          path: {{ quoted(site) }}

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment: github-pages
    steps:
      - uses: actions/deploy-pages@v5
