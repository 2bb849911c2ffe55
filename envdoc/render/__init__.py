"""Turns a catalog into Markdown pages. It needs no simulator, and runs no env code.

A page is a Jinja template from `templates/`, filled with values. `site` lists every page and file of a site, and
`standalone` fills an env's page for a terminal, a README or a notebook. Both use the same fragments, in three flavours
of Markdown: MkDocs, Sphinx and plain.

    the values of a page      env_page, group_pages, dataset_pages; overview, whose script gets its data from explorer
    an env's first screen     glance
    what an author wrote      author_text cuts it into chapters, sanitising makes each block safe, and placement sets
                              each chapter beside the facts on its topic
    what search finds         search
    code to copy              snippets
    where a page lies         folders; relatives finds an env's versions and family
    what a template may use   templating, with filters

What must stay true:
- Any text in a catalog stays text. Every value is escaped, unless it is `Markup` that has been made safe.
- A page runs nothing that an author wrote, and loads nothing from another host.
- The same catalog gives the same bytes.
- A fact's words come from its record in `views`.
"""
