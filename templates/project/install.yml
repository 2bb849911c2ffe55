      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install the suite and envdoc
        env:
          ENVDOC_SOURCE: {{ source }}
        run: pip install {{ own + " " if own }}"${ENVDOC_SOURCE:?Set the repository variable ENVDOC_SOURCE to git+URL of envdoc}"
