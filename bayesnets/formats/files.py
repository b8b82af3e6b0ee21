"""Loading and saving a model in the format that the file's extension names.

Each format's module has `read` and `write`, and the patterns `NAMES` and `STATES` for the labels
that it can hold as they are.
"""

import re
from collections.abc import Sequence
from types import ModuleType

from bayesnets.core.errors import InvalidInput
from bayesnets.core.files import PathLike
from bayesnets.core.labels import listed
from bayesnets.core.model import AnyModel, Model
from bayesnets.formats import bif, hugin, json_model, xdsl, xmlbif
from bayesnets.formats.aliases import Spelt, spelt
from bayesnets.formats.defined import check_defined
from bayesnets.formats.storage import extension, read_bytes, reading, write_bytes

_FORMATS = {
    ".bif": bif,
    ".xml": xmlbif,
    ".xmlbif": xmlbif,
    ".bifxml": xmlbif,
    ".xdsl": xdsl,
    ".net": hugin,
    ".hugin": hugin,
}


def is_json(path: PathLike) -> bool:
    """Whether the path names our own format, the only one that holds a sparse full joint."""
    return extension(path) == ".json"


def names_a_model(path: PathLike) -> bool:
    return is_json(path) or extension(path) in _FORMATS


def read_model(path: PathLike, encoding: str = "utf-8") -> tuple[Model, tuple[str, ...]]:
    """The model in another program's format, and notes for the user."""
    module = _format(path)
    with reading(path):
        data = read_bytes(path)
        if module is bif and re.match(rb"(\xef\xbb\xbf)?\s*<", data):
            module = xmlbif  # Weka and JavaBayes call these .bif too
        elif module is xmlbif and re.match(rb"\s*(//|/\*|network\s)", data):
            module = bif  # and the other way round
        return module.read(data, encoding)


def save_model(model: AnyModel, path: PathLike) -> tuple[str, ...]:
    """Write the file whole or not at all, and return notes on what its format does not keep."""
    if is_json(path):
        json_model.write_document(json_model.NETWORK, json_model.model_to_json(model), path)
        return ()
    module = _format(path)
    if not isinstance(model, Model):
        raise InvalidInput("Only .json holds a sparse full joint. Save it as that.")
    check_defined(model, f"A {extension(path)} file", "save it as .json")
    variables = spelt(model, module.NAMES, module.STATES)
    write_bytes(map(str.encode, module.write(model, variables)), path)
    return _losses(model, variables, extension(path))


def _format(path: PathLike) -> ModuleType:
    if extension(path) not in _FORMATS:
        raise InvalidInput(
            f"Cannot tell the format of {path}. "
            f"End the name with one of .json, {', '.join(_FORMATS)}; then .gz if it is gzipped."
        )
    return _FORMATS[extension(path)]


def _losses(model: Model, variables: Sequence[Spelt], kind: str) -> tuple[str, ...]:
    binned = [variable.name for variable in model.variables if variable.edges is not None]
    labels = (label for each in model.variables for label in (each.name, *each.states))
    losses = {
        "the counts, on which intervals and updates rest": any(
            family.counts is not None for family in model.families
        ),
        f"the bin edges of {listed(binned)}": bool(binned),
        "the types of labels, which become text": not all(isinstance(x, str) for x in labels),
        "which variable is the target": model.target is not None,
    }
    notes = []
    if lost := "; ".join(what for what, applies in losses.items() if applies):
        notes.append(f"A {kind} file drops {lost}. A .json file keeps everything.")
    if renamed := [variable.label for variable in variables if variable.properties]:
        notes.append(
            f"Other programs will show simpler labels for {listed(renamed)}. "
            "The true ones are in the file too, and bn.load restores them."
        )
    return tuple(notes)
