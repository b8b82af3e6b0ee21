"""Opening a saved model of any kind."""

import importlib
from typing import Any

from bayesnets.api.network import Network
from bayesnets.core.errors import InvalidInput
from bayesnets.core.files import PathLike
from bayesnets.core.notes import say
from bayesnets.formats import json_model
from bayesnets.formats.files import is_json, read_model

# By name, since importing either brings in scikit-learn.
_ESTIMATORS = {
    "tree": ("bayesnets.analysis.tree", "DecisionTree"),
    "classifier": ("bayesnets.analysis.classifier", "Classifier"),
}


def load(path: PathLike, *, encoding: str = "utf-8") -> Any:
    """The network, tree or classifier in a file.

    The extension names the format: .json (ours), .bif, .xml (XMLBIF), .xdsl or .net (Hugin), each
    also with .gz. `encoding` is for other programs' files that are not UTF-8.

    >>> coin = bn.Network.from_tables({"coin": ["heads", "tails"]}, {}, {"coin": [0.25, 0.75]})
    >>> coin.save("coin.bif.gz")
    >>> bn.load("coin.bif.gz").probability({"coin": "tails"})
    0.75
    """
    if not is_json(path):
        model, notes = read_model(path, encoding)
        say(*notes)
        return Network(model, notes)
    kind, body = json_model.read_document(path)
    with json_model.interpreting(path):
        if kind == json_model.NETWORK:
            return Network(json_model.model_from_json(body))
        if kind not in _ESTIMATORS:
            raise InvalidInput(f"This release cannot open a {kind!r}. Upgrade bayesnets.")
        module, name = _ESTIMATORS[kind]
        return getattr(importlib.import_module(module), name).from_document(body)
