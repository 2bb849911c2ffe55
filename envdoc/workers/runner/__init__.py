"""Runs tasks in other processes, within limits and through a cache.

An `Order` goes in, and an `Outcome` comes out: the result so far, how the task ended, and the inputs that it read.
`cache` gives an earlier outcome while those inputs are unchanged, and `pool` gets a new one from a server. `messages`
has all that passes between the processes.

What must stay true:

- Tasks and results are text here. The runner knows nothing of envs, which import-linter holds.
- Each order gets an outcome, whatever its worker does.
- The cache may run a task again needlessly, but never gives a stale outcome. If it is damaged, it is a miss.
- An env's relative paths lead to a scratch folder or to a copy of the project, and never to the user's files.
"""
