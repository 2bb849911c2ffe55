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
        part:
          - gymnasium
          - ale_py 1/3
          - ale_py 2/3
          - ale_py 3/3
          - minigrid
          - gymnasium_robotics 1/3
          - gymnasium_robotics 2/3
          - gymnasium_robotics 3/3
          - mo_gymnasium
          - highway_env
          - pettingzoo
          - mpe2
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: sudo apt-get update && sudo apt-get install -y libosmesa6
      - run: .ci/site ${{ matrix.part }}
      - uses: actions/upload-artifact@v4
        with:
          name: part-${{ strategy.job-index }}
          path: site/hosted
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
          merge-multiple: true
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
