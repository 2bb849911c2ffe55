name: Pages
on:
  push:
    branches: [main]
  workflow_dispatch:
permissions:
  contents: read
concurrency: pages
jobs:
  probe:
    runs-on: ubuntu-latest
    strategy:
      matrix:
        suite: [gymnasium, ale_py, minigrid, gymnasium_robotics, mo_gymnasium, highway_env, pettingzoo, mpe2]
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: sudo apt-get update && sudo apt-get install -y libosmesa6
      - run: .ci/site ${{ matrix.suite }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.suite }}
          path: site/hosted/${{ matrix.suite }}
  merge:
    needs: probe
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: actions/download-artifact@v4
        with:
          path: site/hosted
      - run: .ci/site merge
        env:
          ENVDOC_REPOSITORY: ${{ github.server_url }}/${{ github.repository }}
      - uses: actions/upload-pages-artifact@v5
        with:
          path: site/html
  deploy:
    needs: merge
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment: github-pages
    steps:
      - uses: actions/deploy-pages@v5
