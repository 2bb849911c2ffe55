"""The order in which people expect ids: v2 before v10, whatever the case."""

from natsort import natsort_keygen, ns

natural = natsort_keygen(alg=ns.IGNORECASE)
