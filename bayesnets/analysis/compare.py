"""One question put to several networks."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from bayesnets.answers.comparison import Comparison
from bayesnets.answers.table import Table, measures
from bayesnets.api.network import Network
from bayesnets.core.errors import InvalidInput, UnknownLabel
from bayesnets.core.labels import Label, as_list, identity, listed
from bayesnets.core.variable import BLANK_STATE


def compare(
    models: Mapping[Any, Network],
    event: Mapping[Any, Any],
    rows: Any,
    columns: Any = (),
    **options: Any,
) -> Comparison:
    """Each named network's `table` for the same arguments, and the cells where they disagree.

    The options are those of `table`, such as `given=`, `support_from=` and `level=`.

    >>> people = bn.datasets.titanic()
    >>> models = {
    ...     "empirical": bn.fit(people, bn.full_joint("Outcome")),
    ...     "naive": bn.fit(people, bn.naive("Outcome")),
    ... }
    >>> found = bn.compare(models, {"Outcome": "death"}, "Class", ["Gender", "Age"])
    >>> found.disagreements.iloc[:, :5]
      Class  Gender    Age empirical     naive
    0   2nd    male  child  survival     death
    1   3rd  female  child     death  survival
    2   3rd  female  adult     death  survival
    """
    named = isinstance(models, Mapping) and all(isinstance(m, Network) for m in models.values())
    if not named or len(models) < 2:
        raise InvalidInput(
            "compare needs two or more fitted networks by name, such as "
            '{"empirical": bn.fit(data, bn.full_joint(target)), "naive": ...}. '
            "For one network, use its table method."
        )
    rows, columns = (names if names is None else as_list(names) for names in (rows, columns))
    tables = {}
    for name, network in models.items():
        try:
            tables[name] = network.table(event, rows, columns, **options)
        except UnknownLabel as error:
            raise UnknownLabel(f"In the model {name!r}: {error}") from None
    first, *later = models
    for name in later:
        _check_alike({each: (models[each], tables[each]) for each in (first, name)})
        tables[name] = _ordered_like(tables[first], tables[name])
    return Comparison(tables)


def _check_alike(pair: dict[Label, tuple[Network, Table]]) -> None:
    """Refuse two tables whose cells would not mean the same."""
    ours, theirs = (
        [
            network.model.variables[network.model.names.index(name)]
            for name in (*table.event, *table.rows, *table.columns, *table.given)
        ]
        for network, table in pair.values()
    )
    first, second = pair
    for a, b in zip(ours, theirs, strict=True):
        left, right = ([state for state in v.states if state != BLANK_STATE] for v in (a, b))
        if a.edges != b.edges or set(map(identity, left)) != set(map(identity, right)):
            option = "states=" if a.edges == b.edges else "bins="
            raise InvalidInput(
                f"The models differ on {a.name!r}: {first!r} has {listed(left)}, but {second!r} "
                f"has {listed(right)}. Fit them with the same {option}."
            )


def _ordered_like(first: Table, table: Table) -> Table:
    """The table with its states in the first table's order."""
    axes = {"index": first.rows, "columns": first.columns}
    order = {axis: getattr(first.probability, axis) for axis, names in axes.items() if names}
    return replace(table, **{name: f.reindex(**order) for name, f in measures(table).items()})
