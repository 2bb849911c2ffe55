"""The code that runs beside an env, in a server and the workers that it forks.

`server` imports one suite, and forks a worker for each task. `tasks` does the task: `registry`, `loading` and `making`
get the env, the study measures it, and `failures` explains what went wrong. Two audit hooks watch meanwhile. That of
`guard` stops an env that reaches outside, and that of `inputs` records what it reads.

What must stay true:

- envdoc's own process never imports this package, which import-linter holds.
- A worker may be killed at any moment, so it saves what it knows after each stage, and tells which call it is in.
- A task leaves nothing for the next: no state, file or process.
- An audit hook runs within the env's own calls. It must be quick, and raise only on purpose.
"""
