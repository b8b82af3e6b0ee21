"""Our own file format, which loses nothing. docs/formats.md describes it.

A file saved by one release must open in every later one. So a field is never renamed or given a
new meaning, a new field is optional, and anything else needs a new version that is read beside
the old.

A file is not trusted: compiled code indexes by what it says, so every size and position is checked.
"""

import dataclasses
import json
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from numbers import Real
from typing import Any

import numpy as np

from bayesnets.core.arrays import Codes, Floats
from bayesnets.core.errors import BayesNetsError, InvalidInput, TooLarge
from bayesnets.core.files import PathLike
from bayesnets.core.hierarchical import Hierarchical
from bayesnets.core.model import AnyModel, Family, JointModel, Model, check_table_sizes
from bayesnets.core.priors import BDeu, Dirichlet, Laplace, NoPrior, Prior
from bayesnets.core.variable import Variable
from bayesnets.core.written import as_array, as_probabilities
from bayesnets.formats.json_labels import label_from_json, label_to_json
from bayesnets.formats.json_values import damage, flat, floats, positions, require
from bayesnets.formats.storage import (
    MAX_ITEMS,
    check_limit,
    extension,
    read_bytes,
    reading,
    write_bytes,
)

FORMAT, VERSION, NETWORK = "bayesnets", 1, "network"
MAX_VALUES = 2**25

_PRIORS: dict[str, Any] = {
    "BDeu": BDeu,
    "Laplace": Laplace,
    "NoPrior": NoPrior,
    "Hierarchical": Hierarchical,
}


def write_document(kind: str, body: Mapping[str, Any], path: PathLike) -> None:
    """Save plain JSON values, none of them NaN or infinite, as a model of some kind."""
    if extension(path) != ".json":
        raise InvalidInput(f"A {kind} is saved as JSON. End {path} with .json or .json.gz.")
    try:
        fields = ",\n".join(f"{_text(key)}: {_lines(value)}" for key, value in body.items())
    except (TypeError, ValueError) as error:
        raise InvalidInput(f"Cannot save this {kind} as JSON: {error}.") from None
    head = f'"format": "{FORMAT}", "version": {VERSION}, "kind": {_text(kind)}'
    # Only a lone surrogate cannot be encoded, and its Python escape is also its JSON escape.
    data = f'{{{head}, "body": {{\n{fields}\n}}}}\n'.encode(errors="backslashreplace")
    _check_size(data)
    write_bytes([data], path)


def read_document(path: PathLike) -> tuple[str, dict[str, Any]]:
    """The kind of model in a file, and its body. Read the body under `interpreting`."""
    with interpreting(path):
        data = read_bytes(path)
        _check_size(data)
        try:
            document = json.loads(data, parse_constant=_refuse_constant)
        except json.JSONDecodeError as error:
            raise InvalidInput(
                f"line {error.lineno}: Not sound JSON: {error.msg}. Check that the file is whole."
            ) from None
        if not isinstance(document, dict) or document.get("format") != FORMAT:
            raise InvalidInput("This JSON was not saved by bayesnets. Give a model's file.")
        version, kind, body = document["version"], document.get("kind"), document.get("body")
        require(type(version) is int and version >= 1, "the version must be a whole number")
        if version > VERSION:
            raise InvalidInput(
                f"The file has version {version}, and this release reads up to version {VERSION}. "
                "Upgrade bayesnets."
            )
        require(isinstance(kind, str) and isinstance(body, dict), "it needs a kind and a body")
        return document["kind"], document["body"]


@contextmanager
def interpreting(path: PathLike) -> Iterator[None]:
    """Name the file in any error, and take a field that is absent or ill-typed for damage."""
    with reading(path), np.errstate(all="ignore"):
        try:
            yield
        except BayesNetsError:
            raise
        except RecursionError:
            raise TooLarge("It nests deeper than Python's limit, as no model does.") from None
        except KeyError as error:
            raise damage(f"{error} is missing") from None
        except (
            ArithmeticError,
            AttributeError,
            IndexError,
            OSError,
            TypeError,
            ValueError,
        ) as error:
            raise damage(str(error)[:200].rstrip(".")) from None


def variables_to_json(variables: Sequence[Variable]) -> list[dict[str, Any]]:
    return [
        {"name": label_to_json(each.name), "states": list(map(label_to_json, each.states))}
        | ({} if each.edges is None else {"edges": list(map(float, each.edges))})
        for each in variables
    ]


def variables_from_json(items: Any) -> tuple[Variable, ...]:
    require(isinstance(items, list) and len(items) > 0, "it needs a list of variables")
    return tuple(map(_variable, items))


def model_to_json(model: AnyModel) -> dict[str, Any]:
    body = {
        "variables": variables_to_json(model.variables),
        "target": model.target,
        "prior": _prior_to_json(model),
    }
    if model.weighted_by is not None:
        body["weights"] = label_to_json(model.weighted_by)
    if isinstance(model, JointModel):
        return body | {"codes": model.rows.tolist(), "counts": flat(model.counts)}
    families = [
        {"parents": list(map(int, family.parents)), "table": flat(family.table)}
        | ({} if family.counts is None else {"counts": flat(family.counts)})
        for family in model.families
    ]
    return body | {"by_em": model.by_em, "families": families}


def model_from_json(body: Mapping[str, Any]) -> AnyModel:
    variables, target = variables_from_json(body["variables"]), body.get("target")
    if target is not None:
        positions([target], len(variables), "the target")
    model = (_joint if "codes" in body else _with_families)(body, variables, target)
    if body.get("weights") is None:
        return model
    return dataclasses.replace(model, weighted_by=label_from_json(body["weights"]))


def _with_families(body: Mapping[str, Any], variables: tuple[Variable, ...], target: Any) -> Model:
    items, by_em = body["families"], body.get("by_em", False)
    require(len(items) == len(variables), "each variable needs one family")
    require(isinstance(by_em, bool), "by_em must be true or false")
    parents = tuple(tuple(positions(item["parents"], len(items), "a parent")) for item in items)
    require(all(len(set(above)) == len(above) for above in parents), "a parent is listed twice")
    check_table_sizes(variables, parents)
    axes = [[variables[at] for at in (*above, child)] for child, above in enumerate(parents)]
    families = tuple(map(_family, items, parents, axes))
    prior = None if body.get("prior") is None else _prior(body["prior"], axes)
    return Model(variables, families, prior, target, by_em)


def _text(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, allow_nan=False, default=_plain)


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, Real):
        return float(value)
    raise TypeError(f"it holds a {type(value).__name__}")


def _lines(value: Any) -> str:
    """A line for each variable or family, so that the file can be read and compared."""
    if isinstance(value, list) and value and isinstance(value[0], dict | list):
        return "[\n  " + ",\n  ".join(map(_text, value)) + "\n]"
    return _text(value)


def _check_size(data: bytes) -> None:
    """Parsed values take many times the memory of their text, so they are counted first."""
    items = data.count(b"[") + data.count(b"{") + data.count(b'"') // 2
    check_limit(items, MAX_ITEMS, "lists, objects and strings")
    check_limit(data.count(b","), MAX_VALUES, "values")


def _refuse_constant(name: str) -> None:
    raise damage(f"{name} is not JSON")


def _variable(item: Mapping[str, Any]) -> Variable:
    name, states, edges = label_from_json(item["name"]), item["states"], item.get("edges")
    require(isinstance(states, list), f"the states of {name!r} must be a list")
    if edges is not None:
        edges = Variable.binned(name, floats(edges, [len(edges)], "edges").tolist()).edges
    variable = Variable(name, tuple(map(label_from_json, states)), edges)
    bins = variable.size - variable.has_blank_state
    require(edges is None or bins == len(edges) + 1, f"{name!r} needs a state for each bin")
    return variable


def _cells(values: Any, axes: Sequence[Variable], what: str) -> Floats:
    return floats(values, [each.size for each in axes], f"the {what} of {axes[-1].name!r}")


def _counts(values: Any, axes: Sequence[Variable], what: str) -> Floats:
    counts = as_array(_cells(values, axes, what), axes[-1], axes[:-1])
    require(np.isfinite(counts.sum()), f"the {what} of {axes[-1].name!r} have no finite sum")
    return counts


def _family(item: Mapping[str, Any], parents: tuple[int, ...], axes: Sequence[Variable]) -> Family:
    table = _cells(item["table"], axes, "table")
    undefined = np.isnan(table).all(axis=-1)
    table[undefined] = 1 / axes[-1].size  # for the check only
    table = as_probabilities(table, axes[-1], axes[:-1])
    table[undefined] = np.nan
    counts = None if item.get("counts") is None else _counts(item["counts"], axes, "counts")
    return Family(parents, table, counts)


def _joint(body: Mapping[str, Any], variables: tuple[Variable, ...], target: Any) -> JointModel:
    counts = floats(body["counts"], [len(body["counts"])], "the counts")
    require(counts.size and counts.min() > 0 and counts.sum() < math.inf, "counts must be above 0")
    lines = body["codes"]
    require(
        len(lines) == len(variables) and set(map(len, lines)) == {len(counts)},
        "each variable needs a code for each count",
    )
    pairs = zip(lines, variables, strict=True)
    rows = np.array([positions(x, v.size, f"a code of {v.name!r}") for x, v in pairs], np.int16)
    require(_rising(rows), "the rows must be distinct and in order")
    require(body["prior"]["type"] != "Dirichlet", "a full joint takes no Dirichlet prior")
    model = JointModel(variables, rows, counts, _prior(body["prior"], ()), target)
    _ = model.names, model.mass  # they refuse a repeated name, and a prior that does not suit
    return model


def _rising(rows: Codes) -> bool:
    steps = np.diff(rows, axis=1)
    first_change = (steps != 0).argmax(axis=0)
    return bool((steps[first_change, np.arange(steps.shape[1])] > 0).all())


def _prior_to_json(model: AnyModel) -> dict[str, Any] | None:
    prior: Any = model.prior
    if prior is None:
        return None
    if type(prior) is Dirichlet and isinstance(model, Model):
        tables = [_pseudo_counts(model, prior, at) for at in range(len(model.variables))]
        return {"type": "Dirichlet", "tables": tables}
    for name, kind in _PRIORS.items():
        if type(prior) is kind:
            return {"type": name, **dataclasses.asdict(prior)}
    raise InvalidInput(
        f"Cannot save the prior {type(prior).__name__}. Use Dirichlet or one of {list(_PRIORS)}."
    )


def _pseudo_counts(model: Model, prior: Dirichlet, at: int) -> Any:
    """None where they play no part: a table without counts may also have lost its parents."""
    child, family = model.variables[at], model.families[at]
    if child.name not in prior.tables or family.counts is None:
        return None
    parents = [model.variables[parent] for parent in family.parents]
    return flat(np.asarray(prior.pseudo_counts(family.counts, child, parents)))


def _prior(item: Mapping[str, Any], axes: Sequence[Sequence[Variable]]) -> Prior:
    fields = dict(item)
    name = fields.pop("type")
    if name == "Dirichlet":
        pairs = zip(fields["tables"], axes, strict=True)
        return Dirichlet({a[-1].name: _counts(x, a, "prior") for x, a in pairs if x is not None})
    if name not in _PRIORS:
        raise InvalidInput(f"{name!r} is not a known prior. Upgrade bayesnets, or mend the file.")
    return _PRIORS[name](**fields)
