{% if subfolder %}
    defaults:
      run:
        working-directory: {{ quoted(subfolder) }}
{% endif %}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: {{ quoted(python) }}
      - name: Install the suite and envdoc
        env:
{% if source %}
          ENVDOC_SOURCE: {{ quoted(source) }}
{% else %}
          # Write envdoc's address here, as git+https://HOST/OWNER/envdoc: a fork's pull request sees no variables.
          ENVDOC_SOURCE: {{ "${{ vars.ENVDOC_SOURCE }}" }}
{% endif %}
        run: pip install {{ requirements + " " if requirements }}"${ENVDOC_SOURCE:?Set it to the git URL of envdoc}"
