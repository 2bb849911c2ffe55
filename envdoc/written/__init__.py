"""Reads what people wrote about envs. There are three sources:

- A docstring belongs to an env's class. `styles` turns Google's, NumPy's and reST into Markdown.
- A note (`notes`) is a Markdown file, whose front matter says what cannot be measured.
- A document (`documents`) is a page of the project's own, such as a README. envdoc fills its `regions`.

`docstring` parses any of the three into sections, and `names` takes the names of dimensions from those.

Every piece of a text knows its line in the file, so that a finding can point at it. That is why a line that is left
out, such as one of front matter or of a region, is made blank and not removed.
"""
