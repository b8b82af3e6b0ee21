"""A local page on which a click sets evidence and every belief moves.

The page only paints. It gets the boxes and arcs once (`board`), and then sends the evidence in its
address, as text, for Python to read (`panel`) and answer (`beliefs`).
"""

import asyncio
import importlib.util
import os
import sys
import webbrowser
from collections.abc import Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

import pandas as pd

from bayesnets.api.asking import Asker
from bayesnets.api.network import Network
from bayesnets.app.explorer.beliefs import answer
from bayesnets.app.explorer.board import board
from bayesnets.app.explorer.panel import Panel, address_texts
from bayesnets.core.checks import whole_number
from bayesnets.core.errors import InvalidInput, TooLarge
from bayesnets.core.labels import Label
from bayesnets.core.limits import MAX_MEMORY
from bayesnets.core.notes import say
from bayesnets.core.priors import DEFAULT_PRIOR, Prior
from bayesnets.learning.estimate import estimate
from bayesnets.learning.learned import learned
from bayesnets.learning.recipes import feature_list, full_joint, naive
from bayesnets.tabular.count import Coded, distinct
from bayesnets.tabular.encode import encode
from bayesnets.tabular.frames import Data

if TYPE_CHECKING:
    from bayesnets.app.explorer.server import Explorer

MAX_NETWORKS = 6


def explore(
    networks: Network | Mapping[Any, Network] | Data,
    target: Label | None = None,
    *,
    features: Iterable[Label] | None = None,
    prior: Prior = DEFAULT_PRIOR,
    weights: Any = None,
    bins: Mapping[Label, Any] | None = None,
    max_memory: float = MAX_MEMORY,
    port: int = 0,
    open_browser: bool | None = None,
    wait: bool | None = None,
) -> "Explorer":
    """Serve a page on which a click on a state sets evidence, and every bar follows.

    Several networks by name stand side by side under the same evidence. Given a table, it shows
    the star and the full joint for `target`, or without one a learned graph; `features`, `prior`,
    `weights` and `bins` are then as for `fit`. The target gets intervals and its row count.

    A script opens the browser and waits for Ctrl-C. A notebook or a prompt gets the handle at
    once, and the page is served until its `close()`. `wait` and `open_browser` overrule that.

    >>> with bn.explore(bn.datasets.titanic(), "Outcome", wait=False, open_browser=False) as page:
    ...     page.url
    'http://127.0.0.1:.../'
    """
    if not all(map(importlib.util.find_spec, ("starlette", "uvicorn"))):
        raise InvalidInput(
            'The explorer needs Starlette and uvicorn: pip install "bayesnets[explore]".'
        )
    from bayesnets.app.explorer.server import Explorer

    port, rows = whole_number("port", port, 0, 65_535), None
    if isinstance(networks, pd.DataFrame | str | os.PathLike):
        networks, rows = _fitted(networks, target, feature_list(features), prior, weights, bins)
    elif prior is not DEFAULT_PRIOR or any(x is not None for x in (features, weights, bins)):
        raise InvalidInput(
            "features=, prior=, weights= and bins= are for a table, and a network is already "
            "fitted. Leave them out."
        )
    panels = _panels(networks, target, rows, max_memory)
    ask = partial(answer, panels)
    drawn = board(panels)
    ask([])  # so that any compiling is over before the page opens
    page = Explorer(drawn, ask, port)
    notebook = _in_event_loop()
    try:
        if wait is None:
            wait = not (notebook or hasattr(sys, "ps1"))
        if wait:
            print(f"Exploring at {page.url} (Ctrl-C stops it)", file=sys.stderr, flush=True)
        if not notebook if open_browser is None else open_browser:
            webbrowser.open(page.url)
        if wait:
            page.wait()
    except KeyboardInterrupt:
        page.close()
    return page


def _in_event_loop() -> bool:
    try:
        return asyncio.get_running_loop().is_running()
    except RuntimeError:
        return False


def _fitted(
    data: Data, target: Label | None, features: Any, prior: Prior, weights: Any, bins: Any
) -> tuple[dict[str, Network], Coded]:
    found = encode(data, target, features, weights=weights, bins=bins)
    say(*found.notes)
    recipes = {"learned": learned()}
    if target is not None:
        recipes = {"naive": naive(target), "full joint": full_joint(target)}
    networks = {}
    for name, recipe in recipes.items():
        networks[name] = Network(*estimate(found.data, recipe, prior))
        say(*networks[name].notes)
    return networks, distinct(found.data)


def _panels(networks: Any, target: Label | None, rows: Coded | None, memory: float) -> list[Panel]:
    named = networks if isinstance(networks, Mapping) else {"network": networks}
    if not named or not all(isinstance(net, Network) for net in named.values()):
        raise InvalidInput(
            "explore takes a network, a mapping of names to networks, or a table, "
            f"not {networks!r:.80}. Make a network with bn.fit or bn.load."
        )
    if len(named) > MAX_NETWORKS:
        raise TooLarge(f"A page holds {MAX_NETWORKS} networks, not {len(named)}. Pass fewer.")
    panels = []
    for title, net in zip(address_texts(list(named)), named.values(), strict=True):
        at = net.model.target if target is None else net.model.names.index(target)
        panels.append(Panel(title, Asker(net.model), at, rows, memory))
    return panels
