"""How many made-up keys pass for harmless under a name that says nothing, and how many real values are hidden.

python tests/benchmarks/hidden_keys.py [SUITE ...]
"""

import importlib
import random
import string
import sys

import gymnasium as gym

from envdoc.plumbing import harmless
from envdoc.plumbing.secrets import Secrets
from envdoc.study.values import literal

KEYS = 10_000
MIXED = string.ascii_letters + string.digits
FORMS = {
    "32 hexadecimal digits": (string.hexdigits[:16], 32),
    "40 characters of Base64": (MIXED + "+/", 40),
    **{f"{length} letters and digits": (MIXED, length) for length in (32, 20, 12)},
}

if __name__ == "__main__":
    draw = random.Random(0)
    for form, (alphabet, length) in FORMS.items():
        shown = sum(harmless.is_harmless("".join(draw.choices(alphabet, k=length))) for _ in range(KEYS))
        print(f"{form}: {shown} of {KEYS:,} shown")
    for suite in sys.argv[1:]:
        importlib.import_module(suite)
    values = {(name, literal(value)) for spec in gym.registry.values() for name, value in spec.kwargs.items()}
    hidden = [pair for pair in values if Secrets().hide_value(*pair) != pair[1]]
    print(f"Distinct kwargs of {len(gym.registry):,} ids: {len(hidden)} of {len(values):,} hidden", *hidden)
