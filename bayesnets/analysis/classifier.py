"""Bayesian-network classifiers as one scikit-learn estimator."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from bayesnets.analysis.estimator import Estimator
from bayesnets.api.network import Network
from bayesnets.core.arrays import BLANK, Codes, Floats
from bayesnets.core.errors import InvalidInput
from bayesnets.core.files import PathLike
from bayesnets.core.hierarchical import Hierarchical
from bayesnets.core.labels import Label, Matcher, listed
from bayesnets.core.priors import DEFAULT_PRIOR, Prior
from bayesnets.core.variable import BLANK_STATE
from bayesnets.formats.json_ensemble import ensemble_from_json, ensemble_to_json
from bayesnets.formats.json_model import model_from_json, model_to_json
from bayesnets.inference.ensemble import Ensemble
from bayesnets.inference.evidence import Evidence
from bayesnets.learning.augmented import kdb, tan
from bayesnets.learning.auto.stages import learn_ensemble
from bayesnets.learning.auto.views import bins_for
from bayesnets.learning.estimate import estimate
from bayesnets.learning.recipes import full_joint, naive
from bayesnets.tabular.count import Coded, blanks_as_states

if TYPE_CHECKING:
    import networkx as nx

    from bayesnets.answers.drawing import Drawing
    from bayesnets.answers.explanation import Explanation

STRUCTURES = ("auto", "naive", "joint", "tan", "kdb")


class Classifier(Estimator):
    """A scikit-learn classifier that takes text, numbers and blanks as they are.

    "naive", "joint", "tan" and "kdb" (with `k` feature parents) fit that network, which is then
    `network_`. Their `prior` is by default `BDeu()` for the first two and `Hierarchical()` for
    the others. "auto" weighs many families against each other, and predicts best.

    >>> people = bn.datasets.titanic()
    >>> model = bn.Classifier().fit(people, "Outcome")
    >>> model.predict(pd.DataFrame({"Class": ["1st", "3rd"], "Gender": ["female", "male"]}))
    array(['survival', 'death'], dtype=object)
    """

    kind = "classifier"
    _model: Ensemble | Network

    def __init__(
        self,
        structure: str = "auto",
        prior: Prior | None = None,
        *,
        k: int = 2,
        features: Iterable[Label] | None = None,
        bins: Mapping[Label, Any] | None = None,
    ) -> None:
        self.structure = structure
        self.prior = prior
        self.k = k
        self.features = features
        self.bins = bins

    @property
    def network_(self) -> Network:
        """The fitted network of a named structure."""
        check_is_fitted(self)
        if not isinstance(self._model, Network):
            raise AttributeError(
                "structure='auto' weighs many networks' families, so it has no single network_. "
                "Use graph, families_ and explain, or another structure such as 'tan'."
            )
        return self._model

    @property
    def families_(self) -> pd.DataFrame:
        """The families that "auto" kept, strongest first. The target is a parent in each.

        `strength` is what a family adds to the log score of a training row's class, on average.
        """
        check_is_fitted(self)
        if not isinstance(self._model, Ensemble):
            raise AttributeError("Only structure='auto' has families_. Use network_.")
        rows = []
        for clique in self._model.cliques:
            names = [self.variables_[view.variable].name for view in clique.views]
            for at in np.flatnonzero(clique.weights).tolist():
                parents = (*names[:at], *names[at + 1 :])
                states = clique.views[at].size
                rows.append((names[at], parents, states, clique.weights[at], clique.strength(at)))
        frame = pd.DataFrame(rows, columns=["child", "parents", "states", "weight", "strength"])
        return frame.sort_values("strength", ascending=False, kind="stable", ignore_index=True)

    @property
    def graph(self) -> "nx.DiGraph":
        """The arcs, as a frozen networkx graph.

        For "auto" they are those of all its families, each with their summed `strength`. Families
        may disagree on an arc's direction, so every arc runs from the stronger feature.
        """
        import networkx as nx

        check_is_fitted(self)
        if isinstance(self._model, Network):
            return self._model.graph
        arcs, families = nx.Graph(), self.families_[["child", "parents", "strength"]]
        arcs.add_nodes_from(variable.name for variable in self.variables_)
        for child, parents, strength in families.itertuples(index=False):
            for parent in (self.target_, *parents):
                so_far = arcs.get_edge_data(parent, child, {"strength": 0.0})["strength"]
                arcs.add_edge(parent, child, strength=so_far + strength)
        features = sorted(list(arcs)[1:], key=lambda name: -arcs.degree(name, "strength"))
        graph = nx.DiGraph(target=self.target_)
        for name in (self.target_, *features):
            earlier = [(other, name, arc) for other, arc in arcs[name].items() if other in graph]
            graph.add_node(name)
            graph.add_edges_from(earlier)
        return nx.freeze(graph)

    def draw(self, path: PathLike | None = None, *, most_arcs: int = 25) -> "Drawing":
        """The graph as SVG, PNG, PDF or DOT. Of "auto", the strongest `most_arcs` arcs."""
        from bayesnets.api.drawing import draw

        graph = self.graph
        if isinstance(self._model, Network):
            return draw(self._model, path)
        arcs = sorted(graph.edges, key=lambda arc: -graph.edges[arc]["strength"])[:most_arcs]
        shown = graph.edge_subgraph(arcs).copy()
        shown.add_node(self.target_)
        return draw(shown, path)

    def explain(self, row: Any) -> "Explanation":
        """What each of a row's values adds to the log odds of the answer against the runner-up."""
        from bayesnets.api.explain import explain_row

        if not hasattr(row, "items"):
            row = self._with_header([row] if np.ndim(row) == 1 else row)
        check_is_fitted(self)
        if isinstance(model := self._model, Network):
            return model.explain(row)

        def log_scores(columns: Sequence[int], codes: Codes) -> Floats:
            lines = np.full((len(self.variables_), codes.shape[1]), BLANK, np.int16)
            lines[columns] = codes
            return model.log_scores(lines)

        return explain_row(self.variables_, 0, self._with_blank_states(row), log_scores)

    def _with_blank_states(self, row: Any) -> Any:
        """The row with "(blank)" wherever the model reads a blank as a value."""
        if isinstance(row, pd.DataFrame):
            if len(row) != 1:
                return row  # which `explain_row` refuses
            row = row.astype(object).iloc[0]
        names = Matcher([variable.name for variable in self.variables_], "variable", "the model")

        def is_state(name: Label, value: Any) -> bool:
            at = names.find(name)
            return at is not None and self.variables_[at].has_blank_state and pd.isna(value) is True

        return {name: BLANK_STATE if is_state(name, x) else x for name, x in row.items()}

    def _default_bins(self, rows: float) -> int:
        return bins_for(rows) if self.structure == "auto" else super()._default_bins(rows)

    def _fit(self, data: Coded) -> tuple[str, ...]:
        if self.structure not in STRUCTURES:
            raise InvalidInput(
                f"structure= must be one of {listed(STRUCTURES)}, not {self.structure!r}. "
                "For a graph of your own, use bn.fit."
            )
        if self.structure == "auto":
            data = blanks_as_states(data)
            self._model, self.variables_ = learn_ensemble(data), data.variables
            unused = "structure='auto' does its own smoothing, and does not use prior=."
            return () if self.prior is None else (unused,)
        target = data.variables[0].name
        recipe, prior = {
            "naive": (naive(target), DEFAULT_PRIOR),
            "joint": (full_joint(target), DEFAULT_PRIOR),
            "tan": (tan(target), Hierarchical()),
            "kdb": (kdb(target, k=self.k), Hierarchical()),
        }[self.structure]
        model, notes = estimate(data, recipe, prior if self.prior is None else self.prior)
        self._model = Network(model, notes)
        return notes

    def _probabilities(self, codes: Codes) -> Floats:
        if isinstance(self._model, Ensemble):
            return self._model.probabilities(codes)
        target = self._model.model.target
        assert target is not None
        features = [at for at in range(len(codes)) if at != target]
        return self._model._asker.exact().posterior([target], Evidence(features, codes[1:]))

    def _to_body(self) -> dict[str, Any]:
        if isinstance(self._model, Ensemble):
            return {"ensemble": ensemble_to_json(self._model)}
        return {"network": model_to_json(self._model.model), "own_prior": self.prior is not None}

    def _from_body(self, body: Mapping[str, Any]) -> None:
        if "ensemble" in body:
            self._model = ensemble_from_json(body["ensemble"], self.variables_)
            return
        model = model_from_json(body["network"])
        features = [v for at, v in enumerate(model.variables) if at != model.target]
        if model.target is None or model.variables[model.target] != self.variables_[0]:
            raise ValueError("the network has another target than the classifier")
        for ours, theirs in zip(self.variables_[1:], features, strict=True):
            if ours.states != theirs.states[: ours.size]:  # a full joint may add "(blank)"
                raise ValueError(f"the network has other states for {ours.name!r}")
        self._model, self.prior = Network(model), model.prior if body["own_prior"] else None
