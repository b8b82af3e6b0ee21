"""`Network`: the public face of a model."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from bayesnets.api import editing, imputing, rows
from bayesnets.api.asking import Asker, EngineName, report_sampling
from bayesnets.api.given import Event, Given, event_of, evidence_of, positions_of
from bayesnets.core.checks import whole_number
from bayesnets.core.errors import InvalidInput
from bayesnets.core.files import PathLike
from bayesnets.core.labels import Label, as_list, listed
from bayesnets.core.limits import MAX_MEMORY, MAX_SAMPLED_CELLS
from bayesnets.core.model import AnyModel, JointModel
from bayesnets.core.notes import counted, say
from bayesnets.inference.chance import seed_from
from bayesnets.inference.evidence import Evidence
from bayesnets.inference.joint import dense_family
from bayesnets.inference.undefined import NO_DATA
from bayesnets.inference.weighting import DEFAULT_SAMPLES
from bayesnets.tabular.cluster import is_lazy, lazily
from bayesnets.tabular.frames import Data, as_frame
from bayesnets.tabular.recode import Unknown

if TYPE_CHECKING:
    import networkx as nx

    from bayesnets.answers.drawing import Drawing
    from bayesnets.answers.explanation import Explanation
    from bayesnets.answers.table import Table


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """A Bayesian network. It never changes, so threads may share it; changes return copies.

    `fit`, `load`, `from_pgmpy` and `from_tables` make one. `notes` is what `fit` said.

    In `given`, a value is a state, a list of states (any of them), or a mapping from state to
    likelihood. Exact answers use at most `max_memory` bytes of working space.
    """

    model: AnyModel
    notes: tuple[str, ...] = ()

    @classmethod
    def from_tables(
        cls, states: Mapping[Any, Any], parents: Mapping[Any, Any], tables: Mapping[Any, Any]
    ) -> "Network":
        """A network written by hand, from three mappings by variable.

        A table is an array with the parents' axes in the order given and the variable's own last,
        or a mapping from parent state (a tuple for several) to a row.

        >>> net = bn.Network.from_tables(
        ...     {"rain": ["no", "yes"], "wet": ["no", "yes"]},
        ...     {"wet": ["rain"]},
        ...     {"rain": [0.7, 0.3], "wet": {"no": [0.9, 0.1], "yes": [0.2, 0.8]}},
        ... )
        >>> round(net.probability({"rain": "yes"}, given={"wet": "yes"}), 3)
        0.774
        """
        return cls(editing.from_tables(states, parents, tables))

    def __repr__(self) -> str:
        model = self.model
        arcs = counted(sum(map(len, model.parents)), "arc")
        shape = "the full joint" if isinstance(model, JointModel) else arcs
        target = "" if model.target is None else f"; target {self.target!r}"
        return f"<Network of {listed(model.names.labels, most=8)}: {shape}{target}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.model, self.notes)

    @cached_property
    def _asker(self) -> Asker:
        return Asker(self.model)

    # What it is made of

    @property
    def target(self) -> Label | None:
        """The recipe's target, which predictions default to."""
        return None if self.model.target is None else self.model.variables[self.model.target].name

    @property
    def states(self) -> dict[Label, tuple[Label, ...]]:
        """Each variable's states, in order."""
        return {variable.name: variable.states for variable in self.model.variables}

    @cached_property
    def graph(self) -> "nx.DiGraph":
        """The arcs, as a frozen networkx graph."""
        import networkx as nx

        names, graph = self.model.names.labels, nx.DiGraph()
        graph.add_nodes_from(names)
        for child, above in zip(names, self.model.parents, strict=True):
            graph.add_edges_from((names[parent], child) for parent in above)
        return nx.freeze(graph)

    def cpt(self, variable: Label) -> pd.DataFrame:
        """A variable's table: a row for each combination of parents, a column for each state."""
        model, at = self.model, self.model.names.index(variable)
        family = dense_family(model, at) if isinstance(model, JointModel) else model.families[at]
        index = self._asker.joint_index(family.parents) if family.parents else pd.Index([""])
        table = family.table.reshape(len(index), -1)
        return pd.DataFrame(table, index, self._asker.index(at), copy=True)

    # One question

    def query(
        self,
        variable: Label | Sequence[Label],
        given: Given = None,
        *,
        engine: EngineName = "exact",
        max_memory: float = MAX_MEMORY,
        samples: int = DEFAULT_SAMPLES,
        seed: Any = 0,
    ) -> pd.Series:
        """A variable's distribution, or with a list of variables their joint one.

        >>> net = bn.fit(bn.datasets.titanic(), bn.naive("Outcome"))
        >>> net.query("Outcome", given={"Gender": "female", "Class": "3rd"}).round(3).to_dict()
        {'death': 0.343, 'survival': 0.657}
        """
        asker, model = self._asker, self.model
        one = model.names.find(variable)
        asked = positions_of(model, as_list(variable)) if one is None else [one]
        if not asked:
            raise InvalidInput("The query is empty. Name at least one variable.")
        evidence, chosen = (
            evidence_of(model, given),
            asker.engine(engine, max_memory, samples, seed),
        )
        answer = asker.posterior(chosen, asked, evidence)[0]
        if math.isnan(answer[0]):
            asker.account_for_nan(chosen, evidence)
        series = asker.series(answer, asked)
        if engine == "sampling":
            series.attrs.update(report_sampling(chosen))
        return series

    def probability(
        self,
        event: Event,
        given: Given = None,
        *,
        engine: EngineName = "exact",
        max_memory: float = MAX_MEMORY,
        samples: int = DEFAULT_SAMPLES,
        seed: Any = 0,
    ) -> float:
        """The probability that each variable of the event is in its state, or list of states."""
        evidence = evidence_of(self.model, given)
        chosen = self._asker.engine(engine, max_memory, samples, seed)
        answer = float(self._asker.chance(chosen, event_of(self.model, event), evidence)[0])
        if math.isnan(answer):
            self._asker.account_for_nan(chosen, evidence)
        report_sampling(chosen)
        return answer

    def interval(
        self,
        event: Event,
        given: Given = None,
        level: float = 0.95,
        *,
        max_memory: float = MAX_MEMORY,
    ) -> tuple[float, float]:
        """Bounds that hold the event's true probability that often, if the graph is right.

        >>> net = bn.fit(bn.datasets.titanic(), bn.full_joint("Outcome"))
        >>> boys = {"Class": "1st", "Gender": "male", "Age": "child"}
        >>> [round(end, 2) for end in net.interval({"Outcome": "death"}, boys)]
        [0.0, 0.38]
        """
        estimate = np.array([self.probability(event, given, max_memory=max_memory)])
        marks, evidence = event_of(self.model, event), evidence_of(self.model, given)
        lower, upper = self._asker.bounds(marks, evidence, estimate, level, max_memory)
        return float(lower[0]), float(upper[0])

    def marginals(
        self, given: Given = None, *, max_memory: float = MAX_MEMORY
    ) -> dict[Label, pd.Series]:
        """Every variable's distribution, by name, from one pass."""
        evidence, engine = evidence_of(self.model, given), self._asker.exact(max_memory)
        answers = engine.marginals(evidence)
        if math.isnan(answers.sum()):
            self._asker.account_for_nan(engine, evidence)
        return self._asker.each_series(answers)

    def most_probable(
        self, given: Given = None, *, max_memory: float = MAX_MEMORY
    ) -> dict[Label, Label]:
        """The most probable joint state of the variables whose state is not given."""
        evidence = evidence_of(self.model, given)
        states, logs = self._asker.exact(max_memory).most_probable(evidence)
        if logs[0] == -math.inf:
            raise self._asker.impossible(evidence)
        if math.isnan(logs[0]):
            raise InvalidInput(f"The most probable state {NO_DATA}")
        known, every = set(evidence.columns), enumerate(self.model.variables)
        return {each.name: each.states[states[at, 0]] for at, each in every if at not in known}

    def bayes_terms(
        self, variable: Label, given: Given, *, max_memory: float = MAX_MEMORY
    ) -> pd.DataFrame:
        """Bayes' rule laid out: each state's prior, likelihood, their product, and posterior."""
        from bayesnets.api.explain import bayes_terms

        at, evidence = self.model.names.index(variable), evidence_of(self.model, given)
        return bayes_terms(self._asker, self._asker.exact(max_memory), at, evidence)

    def table(
        self,
        event: Event,
        rows: Label | Sequence[Label],
        columns: Label | Sequence[Label] = (),
        *,
        given: Given = None,
        support_from: Data | None = None,
        weights: Any = None,
        level: float = 0.95,
        engine: EngineName = "exact",
        max_memory: float = MAX_MEMORY,
        samples: int = DEFAULT_SAMPLES,
        seed: Any = 0,
    ) -> "Table":
        """The event's probability for every combination of the row and column variables.

        Where the model's own counts do not cover a cell, its rows are counted in `support_from`,
        with any `weights`.

        >>> net = bn.fit(bn.datasets.titanic(), bn.full_joint("Outcome"))
        >>> net.table({"Outcome": "death"}, "Age", "Gender").probability.round(2)
        Gender  male  female
        Age
        child   0.55    0.38
        adult   0.80    0.26
        """
        from bayesnets.api.tables import make_table, rows_to_count

        asker, model = self._asker, self.model
        chosen = asker.engine(engine, max_memory, samples, seed)
        marks, evidence = event_of(model, event), evidence_of(model, given)
        stored = rows_to_count(asker, support_from, weights)
        return make_table(
            asker, chosen, marks, (rows, columns), evidence, stored, level, max_memory
        )

    def explain(
        self, row: Any, target: Label | None = None, *, max_memory: float = MAX_MEMORY
    ) -> "Explanation":
        """What each of a row's values adds to the log odds of the answer against the runner-up."""
        from bayesnets.api.explain import explain_row, log_joint

        at = rows.target_of(self.model, target)
        scores = log_joint(self._asker.exact(max_memory), at, self.model.sizes[at])
        return explain_row(self.model.variables, at, row, scores)

    # Many rows

    def predict_proba(
        self,
        frame: Data,
        target: Label | None = None,
        *,
        unknown: Unknown = "blank",
        max_memory: float = MAX_MEMORY,
    ) -> pd.DataFrame:
        """The target's distribution for each row. Blanks and absent columns are summed out.

        A label that the network does not know counts as a blank, unless `unknown="error"`.
        """
        if is_lazy(frame):
            return lazily(self.predict_proba, frame, target, unknown=unknown, max_memory=max_memory)
        frame, at = as_frame(frame, self.model.variables), rows.target_of(self.model, target)
        answers = rows.posteriors(self.model, self._asker.exact(max_memory), frame, at, unknown)
        return pd.DataFrame(answers, frame.index, self._asker.index(at), copy=False)

    def predict(
        self,
        frame: Data,
        target: Label | None = None,
        *,
        unknown: Unknown = "blank",
        max_memory: float = MAX_MEMORY,
    ) -> pd.Series:
        """The target's most probable state for each row, by the rules of `predict_proba`.

        >>> net = bn.fit(bn.datasets.titanic(), bn.naive("Outcome"))
        >>> net.predict(pd.DataFrame({"Gender": ["female", "male", None]})).tolist()
        ['survival', 'death', 'death']
        """
        if is_lazy(frame):
            return lazily(self.predict, frame, target, unknown=unknown, max_memory=max_memory)
        frame, at = as_frame(frame, self.model.variables), rows.target_of(self.model, target)
        engine = self._asker.exact(max_memory)
        answers = rows.posteriors(self.model, engine, frame, at, unknown)
        labels = rows.decisions(self._asker, engine, answers, at)
        return pd.Series(labels, frame.index, name=self.model.variables[at].name, copy=False)

    def log_likelihood(
        self, frame: Data, *, unknown: Unknown = "blank", max_memory: float = MAX_MEMORY
    ) -> pd.Series:
        """The natural log of each row's probability, with its blanks summed out."""
        frame = as_frame(frame, self.model.variables)
        found = rows.coded(self.model, frame, unknown)
        logs = self._asker.exact(max_memory).log_likelihood(Evidence(found.present, found.codes))
        return pd.Series(logs, frame.index, name="log_likelihood", copy=False)

    def impute(
        self, frame: Data, *, unknown: Unknown = "blank", max_memory: float = MAX_MEMORY
    ) -> pd.DataFrame:
        """A copy with each row's blanks set to their most probable joint state."""
        return imputing.impute(self._asker, self._asker.exact(max_memory), as_frame(frame), unknown)

    def sample(
        self, n: int, given: Given = None, *, seed: Any = None, max_memory: float = MAX_MEMORY
    ) -> pd.DataFrame:
        """Independent rows from the network, exact under evidence too, as Categoricals."""
        count = whole_number("n", n, 0, MAX_SAMPLED_CELLS // len(self.model.variables))
        evidence = evidence_of(self.model, given)
        states = self._asker.exact(max_memory).sample(count, evidence, seed_from(seed))
        if states is None:
            raise self._asker.impossible(evidence)
        return rows.sampled_frame(self._asker, states)

    def score(self, data: Data, score: Any = "bic", *, weights: Any = None) -> float:
        """The graph's score on the data: "bic", "aic", "bdeu" or "k2". Higher is better."""
        from bayesnets.api.structure import score_model

        return score_model(self.model, data, score, weights)

    # Changed copies

    def update(self, more_rows: Data, *, weights: Any = None) -> "Network":
        """The same graph, bins and prior with these rows counted too. New labels become states."""
        from bayesnets.learning.update import updated

        model, notes = updated(self.model, more_rows, weights)
        say(*notes)
        return Network(model, (*self.notes, *notes))

    def with_table(self, variable: Label, table: Any) -> "Network":
        """A copy with this table, written as for `from_tables`, which intervals take as exact."""
        at = self.model.names.index(variable)
        return Network(editing.with_table(self._asker.dense, at, table))

    def do(self, settings: Event) -> "Network":
        """The network after setting variables from outside; meaningful if the arcs are causal."""
        return Network(editing.intervened(self._asker.dense, settings))

    # Out

    def draw(self, path: PathLike | None = None, given: Given = None) -> "Drawing":
        """The graph as SVG, PNG, PDF or DOT; with `given`, each node shows its posterior."""
        from bayesnets.api.drawing import draw

        return draw(self, path, given=given)

    def save(self, path: PathLike) -> None:
        """By extension: .json (keeps everything), .bif, .xml, .xdsl or .net, each also .gz."""
        from bayesnets.formats.files import is_json, save_model

        say(*save_model(self.model if is_json(path) else self._asker.dense, path))

    def to_pgmpy(self) -> Any:
        """The same network as a checked pgmpy `DiscreteBayesianNetwork`."""
        from bayesnets.formats.pgmpy_bridge import to_pgmpy

        return to_pgmpy(self._asker.dense)


def from_pgmpy(model: Any) -> Network:
    """The network that a pgmpy `DiscreteBayesianNetwork` holds.

    >>> bn.from_pgmpy(bn.datasets.monty_hall().to_pgmpy()).states["Car"]
    (1, 2, 3)
    """
    from bayesnets.formats import pgmpy_bridge

    return Network(pgmpy_bridge.from_pgmpy(model))
