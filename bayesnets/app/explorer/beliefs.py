"""What changes with a click: the bars, the target's intervals, and why an answer is missing."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from bayesnets.answers.table import rows_text
from bayesnets.answers.text import shortened
from bayesnets.app.explorer.board import MOST_BARS
from bayesnets.app.explorer.panel import Chosen, Panel
from bayesnets.core.arrays import Floats
from bayesnets.core.errors import TooLarge
from bayesnets.core.limits import in_bytes
from bayesnets.core.model import JointModel
from bayesnets.core.variable import BLANK_STATE
from bayesnets.inference.evidence import Evidence
from bayesnets.inference.support import prior_alone, rows_behind, support
from bayesnets.inference.undefined import NO_DATA

LEVEL = 0.95


def answer(panels: Sequence[Panel], pairs: Sequence[tuple[str, str]]) -> dict[str, Any]:
    """Each panel's beliefs, given (variable, state) texts. A variable named twice is in either.

    The evidence comes back as the page spells it, without whatever no network knows.
    """
    asked: dict[str, dict[str, None]] = {}
    unknown = []
    for name, state in pairs:
        for panel in panels:
            at, code = panel.find(name, state)
            if at is not None and code is not None:
                # A number stays one between networks that cut it into different bins.
                cuts = {_edges(other, name) for other in panels}
                text = panel.states[at][code] if len(cuts) == 1 else state
                asked.setdefault(panel.names[at], {})[text] = None
                break
        else:
            unknown.append(f"{shortened(name)} = {shortened(state)}")
    return {
        "evidence": [(name, state) for name, states in asked.items() for state in states],
        "unknown": unknown,
        "panels": [_answer(panel, asked) for panel in panels],
    }


def _edges(panel: Panel, name: str) -> tuple[float, ...] | None:
    at = panel.model.names.find(name)
    return None if at is None else panel.model.variables[at].edges


def _answer(panel: Panel, asked: dict[str, dict[str, None]]) -> dict[str, Any]:
    chosen, notices = _read(panel, asked)
    evidence = panel.evidence(chosen)
    beliefs, short = panel.beliefs(evidence)
    conflict: list[int] = []
    rows = _rows(panel, evidence)
    if any(np.isnan(belief).any() for belief in beliefs):
        if _impossible(panel, chosen):
            conflict = _conflict(panel, chosen)
            notices.append(_why_impossible(panel, chosen, conflict))
        elif short:
            notices.append(
                f"The empty bars need more than the {in_bytes(panel.max_memory)} of memory "
                "allowed. Change the evidence, or start again with a higher max_memory."
            )
        else:
            notices.append(f"A bar is empty where the answer {NO_DATA}")
    elif rows == 0 and isinstance(panel.model, JointModel):
        notices.append("No data: no row matches this evidence.")
        beliefs = [belief * np.nan for belief in beliefs]
    elif panel.target is not None and _prior_alone(panel, panel.target, chosen):
        notices.append(f"No data: no row tells of {panel.names[panel.target]} under this evidence.")
        beliefs[panel.target] = beliefs[panel.target] * np.nan
    elif rows == 0:
        notices.append("No row matches, so the model extrapolates from others.")
    nodes = [
        _node(belief, panel.before[at], chosen.get(at, [])) for at, belief in enumerate(beliefs)
    ]
    if panel.target is not None and panel.target not in chosen:
        node = nodes[panel.target]
        with suppress(TooLarge):
            node["intervals"] = list(_intervals(panel, panel.target, evidence, node["bars"]))
    return {
        "nodes": nodes,
        "rows": None if rows is None else rows_text(rows),
        "conflict": conflict,
        "notices": notices,
    }


def _read(panel: Panel, asked: dict[str, dict[str, None]]) -> tuple[Chosen, list[str]]:
    """The evidence that this network can take, and a notice for each part that it cannot."""
    chosen, notices = {}, []
    for name, states in asked.items():
        found = {state: panel.find(name, state) for state in states}
        at = next(iter(found.values()))[0]
        missing = [state for state, (_, code) in found.items() if code is None]
        if at is None:
            notices.append(f"This model has no variable {name}, so it leaves that evidence out.")
        elif missing == [BLANK_STATE]:
            notices.append(f"This model takes a blank {name} as not known.")
        elif missing:
            notices.append(
                f"This model has no {name} = {missing[0]}, so it takes {name} as not known."
            )
        else:
            chosen[at] = sorted({code for _, code in found.values() if code is not None})
    return chosen, notices


def _rows(panel: Panel, evidence: Evidence) -> float | None:
    if panel.rows is not None and not isinstance(panel.model, JointModel):
        return float(rows_behind(panel.rows, evidence)[0])
    rows = support(panel.model, evidence)
    return None if rows is None else float(rows[0])


def _prior_alone(panel: Panel, at: int, chosen: Chosen) -> bool:
    with suppress(TooLarge):
        return at not in chosen and bool(prior_alone(panel.model, [at], panel.evidence(chosen))[0])
    return False


def _impossible(panel: Panel, chosen: Chosen) -> bool:
    with suppress(TooLarge):
        return panel.engine.log_likelihood(panel.evidence(chosen))[0] == -math.inf
    return False


def _conflict(panel: Panel, chosen: Chosen) -> list[int]:
    """A part of the evidence that is impossible, and would not be without any one variable."""
    for at in list(chosen):
        rest = {other: codes for other, codes in chosen.items() if other != at}
        chosen = rest if _impossible(panel, rest) else chosen
    return list(chosen)


def _why_impossible(panel: Panel, chosen: Chosen, conflict: Sequence[int]) -> str:
    *others, last = (
        f"{panel.names[at]} = {' or '.join(panel.states[at][code] for code in chosen[at])}"
        for at in conflict
    )
    beside = f" together with {' and '.join(others)}" if others else ""
    return f"Impossible: in this model, {last} never occurs{beside}."


def _node(belief: Floats, before: Floats, chosen: Sequence[int]) -> dict[str, Any]:
    """Each bar is a state, its probability, and that without evidence. The rest has no state."""
    shown = np.arange(len(belief))
    if len(belief) > MOST_BARS:
        # Counting the earlier belief too keeps a bar in its place when it is clicked.
        rank = np.nan_to_num(np.fmax(belief, before))
        rank[list(chosen)] = 2
        shown = np.sort(np.argsort(-rank, kind="stable")[: MOST_BARS - 1])
    bars: list[Any] = [(at, _number(belief[at]), _number(before[at])) for at in shown.tolist()]
    if len(shown) < len(belief):
        bars.append((None, *(_number(np.delete(x, shown).sum()) for x in (belief, before))))
    return {"bars": bars, "chosen": chosen}


def _intervals(panel: Panel, at: int, evidence: Evidence, bars: Sequence[Any]) -> Iterator[Any]:
    for code, chance, _ in bars:
        if code is None or chance is None or panel.asker.uncertainty is None:
            return
        event = {at: np.eye(1, panel.model.sizes[at], code)[0]}
        ends = panel.asker.bounds(event, evidence, np.array([chance]), LEVEL, panel.max_memory)
        yield [float(end[0]) for end in ends]


def _number(chance: float) -> float | None:
    return None if math.isnan(chance) else float(chance)
