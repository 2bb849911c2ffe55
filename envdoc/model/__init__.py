"""The catalog's records: plain, typed, frozen data that holds no live object.

A `Catalog` holds an `Env` for each id and a `Dataset` for each dataset, and both describe their numbers as `Feature`s.
All that is shown or checked is worked out from these records, so a saved catalog needs no simulator.

What must stay true:

- A record stores values, and the reasons for its answers. Other words for readers come last, in `views`.
- A new field has a default, so that a stored catalog still opens. Any other change needs a conversion in `older.py`.
"""
