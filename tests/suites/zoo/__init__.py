"""A suite of PettingZoo envs, each in a module of its own as the custom is."""

import pettingzoo

pettingzoo.register("aec", "zoo/nim-v0", entry_point="zoo.nim:env")
pettingzoo.register("aec", "zoo/relay-v0", entry_point="zoo.relay:env")
pettingzoo.register("parallel", "zoo/relay-v0", entry_point="zoo.relay:parallel_env")
