"""What can be learned by reading an env's code, without playing it.

The model: source text says what a function does, and the made env says what its names stand for. A `Function` joins
the two, so `self.task.reward()` leads to the very method that this env would run, through any base class or wrapper.

    syntax      parsed files, and the one way to walk their statements
    live        looking into objects without running their code
    functions   `Function`, and the calls between functions
    stack       the layers of a made env, and the code that their `step` or `reset` runs
    tables      the lists and dicts in which code looks things up
    traces      what variables held in a step that a watcher looked on at; `formulas` computes with those values

Each reader is built on those, and answers one question.

    excerpts           Which lines compute a result of `step` or `reset`? It uses `slicing`, `writes` and `state`.
    conditions         Which condition ended an episode?
    deadlines          Does the env count its steps, and end an episode by that count?
    draws              Which lines draw random numbers?
    uses               Is an argument ever read?
    arguments          What does the constructor take through `**kwargs`, and what does it fix? It uses `refusals`.
    action_names       What are the action's values and dimensions called? It uses `action_flow` and `action_clues`.
    observation_parts  What did a step build each number of its observation from?
    reset_options      Which keys of its options does `reset` read?
    timing             How many inner steps, and how much time, does one step cover?
    mentions           Which names might be keys of `info` or of a config?
    classes            Where is the class, and what are its docstring and defaults?

What must stay true:

- Reading never plays or changes the env. A property other than `unwrapped` is read as source, never called.
- What only running the code would tell is `UNKNOWN`, and code with no source is no error. A reader then says less.
- So an exception in a reader is envdoc's bug. Call a reader through `functions.attempt`: a user then loses only that
  answer, while the project's tests fail.
"""
