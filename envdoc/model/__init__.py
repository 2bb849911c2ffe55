"""The catalog's records: plain, typed, frozen data that holds no live object."""
