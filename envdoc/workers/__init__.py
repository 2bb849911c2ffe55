"""Runs env code in other processes, within limits and through a cache.

An env may crash, hang, or spoil global state, so envdoc's own process imports no suite. It sends tasks to workers:

    envdoc ──> keeper ──> server (has imported one suite) ──> worker (a fresh fork for one task)

`prober` is the way in, and `protocol` holds its tasks and their results. `runner` carries those as text, and `inside`
answers them. The other modules import no Gymnasium, so either side may use them.

What must stay true:

- A failing env costs only its own record, and no process outlives envdoc.
- A result is the same from the cache as from a worker, and whichever tasks ran before it.
- No secret leaves a worker. `redaction` takes them out before a result is saved.

Workers are no sandbox: they run an env with the user's rights.
"""
