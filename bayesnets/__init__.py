"""Explicit Bayesian networks from tables, with answers that say how far to trust them.

>>> import bayesnets as bn
>>> net = bn.fit(bn.datasets.titanic(), bn.naive("Outcome"))
>>> net.query("Outcome", given={"Gender": "female"}).round(2).to_dict()
{'death': 0.27, 'survival': 0.73}

Start with `fit`, and the `Network` that it gives. `compare` and `evaluate` weigh several.
"""

import lazy_loader

__version__ = "0.1.0"

# The public names are in __init__.pyi. Each is imported on first use, so that a script pays only
# for the libraries that it needs.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
