#!/usr/bin/env python3
"""Measures Coffer's release build beside the bare C calls and its peers. Arguments name the benchmarks to run."""

import sys

from bulk import addresses, fixtures, rotation, sealing
from chart import chart
from devices import devices
from fairness import fairness, health, listings, passing
from growth import growth, senders
from policies import policy
from psbts import psbt, spend
from records import backup, journal
from sending import keys, send
from serving import postgres, serve, soak
from signing import batch, million, session, start
from views import console

USUAL = [session, batch, start, psbt, serve, policy, send, postgres, devices, rotation, fixtures, sealing, addresses]
USUAL += [growth, senders, spend, million, fairness, listings, passing, health, backup]
ALL = {benchmark.__name__: benchmark for benchmark in [*USUAL, soak, keys, console, journal, chart]}

if __name__ == "__main__":
    names = sys.argv[1:] or [benchmark.__name__ for benchmark in USUAL]
    if not set(names) <= set(ALL):
        sys.exit(f"the benchmarks are: {' '.join(ALL)}")
    for name in names:
        print(f"{ALL[name].__doc__} ({name})", flush=True)
        ALL[name]()
