"""Whatever a user may call a model, as something that predicts the held-out rows of a fold."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from bayesnets.analysis.heldout.problem import Fold, Problem, pose
from bayesnets.analysis.heldout.scoring import Prediction
from bayesnets.answers.metrics import BASELINES
from bayesnets.api.network import Network
from bayesnets.core.arrays import BLANK
from bayesnets.core.errors import InvalidInput
from bayesnets.core.labels import Label, Matcher, listed
from bayesnets.core.notes import held, say
from bayesnets.core.priors import Dirichlet, Prior
from bayesnets.core.variable import Variable
from bayesnets.inference.decision import decide
from bayesnets.inference.engine import engine_for
from bayesnets.inference.evidence import Evidence
from bayesnets.learning.estimate import estimate
from bayesnets.learning.recipes import Recipe, as_recipe, required
from bayesnets.tabular.column import column_of
from bayesnets.tabular.count import Coded
from bayesnets.tabular.frames import Data, as_frame
from bayesnets.tabular.recode import codes_of_values


class Learner(ABC):
    @property
    def features(self) -> Sequence[Label] | None:
        """The columns that it needs as codes; None for the usual ones."""
        return ()

    @abstractmethod
    def predict(self, fold: Fold) -> Prediction: ...


@dataclass(frozen=True, eq=False)
class FromRecipe(Learner):
    recipe: Recipe
    prior: Prior

    @property
    def features(self) -> Sequence[Label] | None:
        return self.recipe.features

    def predict(self, fold: Fold) -> Prediction:
        problem = fold.problem
        columns = problem.features(self.recipe.features)
        if self.recipe.target is not None or self.recipe.features is None:
            columns = [0, *(at for at in columns if at)]
        elif 0 not in columns:
            raise InvalidInput(
                f"The target {problem.classes.name!r} is not among the model's variables, "
                f"{listed(self.recipe.features)}. Add it to them."
            )
        every = columns == list(range(len(problem.names.labels)))
        train, test = (part if every else part.select(columns) for part in fold.coded)
        return predicted(train, test, self.recipe, self.prior, columns.index(0))


def predicted(
    train: Coded, test: Coded, recipe: Recipe, prior: Prior, target: int = 0
) -> Prediction:
    """Fit the recipe to the training rows, and predict a variable of the test rows."""
    model, notes = estimate(train, recipe, prior)
    say(*notes)
    places = [model.names.index(variable.name) for variable in train.variables]
    engine, query = engine_for(model), (places.pop(target),)
    # One more row, all blank, gives the probabilities without evidence that settle ties.
    codes = np.full((len(places), test.rows + 1), BLANK, np.int16)
    codes[:target, :-1], codes[target:, :-1] = test.codes[:target], test.codes[target + 1 :]
    probabilities = engine.posterior(query, Evidence(places, codes))
    return Prediction(probabilities[:-1], decide(probabilities[:-1], probabilities[-1]))


@dataclass(frozen=True, eq=False)
class Fitted(Learner):
    """A network or a classifier that is scored as it is."""

    model: Any

    @property
    def target(self) -> Label | None:
        model = self.model
        return model.target if isinstance(model, Network) else getattr(model, "target_", None)

    @property
    def variables(self) -> Sequence[Variable]:
        model = self.model
        return (
            model.model.variables
            if isinstance(model, Network)
            else getattr(model, "variables_", ())
        )

    def classes(self, target: Label) -> Variable:
        if isinstance(self.model, Network):
            return self.variables[self.model.model.names.index(target)]
        if self.variables:
            return self.variables[0]
        return Variable(target, tuple(np.asarray(self.model.classes_).tolist()))

    def predict(self, fold: Fold) -> Prediction:
        model, classes = self.model, fold.problem.classes
        frame = fold.problem.test.frame.take(fold.split.test.rows)
        if isinstance(model, Network):
            return asked(model, frame, fold, classes.name)
        if self.variables:
            return asked(model, frame, fold)
        if not hasattr(model, "feature_names_in_"):
            return asked(model, frame.to_numpy(), fold)
        names = Matcher(frame.columns.tolist(), "column", "the table to score")
        wanted = model.feature_names_in_.tolist()
        frame = frame.iloc[:, [names.index(name) for name in wanted]].set_axis(wanted, axis=1)
        return asked(model, frame, fold)


def asked(model: Any, rows: Any, fold: Fold, *target: Label) -> Prediction:
    """A fitted model's answers through its public calls, put in the order of the fold's classes."""
    classes = fold.problem.classes
    with held():
        column = column_of(classes.name, pd.Series(model.predict(rows, *target)))
    chosen = np.empty(len(column.positions), np.int16)
    column.write_codes(codes_of_values(column, classes, strict=True), chosen)
    if not hasattr(model, "predict_proba"):
        return Prediction(None, chosen)
    # A label that is new to a fold is routine; one that is new in a test table is worth a note.
    with nullcontext() if fold.split.test.total == fold.problem.test.coded.total else held():
        answer = model.predict_proba(rows, *target)
    labels = answer.columns if isinstance(model, Network) else model.classes_
    probabilities = np.zeros((len(chosen), classes.size))
    probabilities[:, [classes.code(label) for label in labels]] = answer
    return Prediction(probabilities, chosen)


def as_learners(models: Any, prior: Prior, bins: Any, seed: int | None) -> dict[Label, Learner]:
    """One model, a list of them or a mapping by name, as learners by name."""
    if not isinstance(models, Mapping):
        several = isinstance(models, list | tuple) and not _is_pair(models)
        every = models if several and any(map(_is_model, models)) else [models]
        names = [_name_of(model) for model in every]
        models = {
            name if names.count(name) == 1 else f"{name} {names[: at + 1].count(name)}": model
            for at, (name, model) in enumerate(zip(names, every, strict=True))
        }
    if not models:
        raise InvalidInput("There is no model to score. Give one, such as bn.naive('Outcome').")
    if taken := [name for name in BASELINES if name in models]:
        raise InvalidInput(f"{taken[0]!r} is a baseline that is always scored. Use another name.")
    return {name: _as_learner(model, prior, bins, seed) for name, model in models.items()}


def pose_for(
    learners: Mapping[Label, Learner], data: Data, target: Label | None, **options: Any
) -> Problem:
    """The problem with every column that a learner needs. The target defaults to the models'."""
    every = list(learners.values())
    fitted = [x for x in every if isinstance(x, Fitted)]
    recipes = [x for x in every if isinstance(x, FromRecipe)]
    aimed = [x.recipe.target for x in recipes if x.recipe.target is not None]
    if target is None:
        target = next((x for x in aimed + [x.target for x in fitted] if x is not None), None)
    if target is None:
        raise InvalidInput("No model names a target. Say which column to predict with target=.")
    target = required(target)
    expected = next((x.variables for x in fitted if x.variables), ())
    data = as_frame(data, expected, others=True)  # so that the label "007" is not read as 7
    if expected and options.get("test") is not None:
        options["test"] = as_frame(options["test"], expected, others=True)
    known = [learner.classes(target) for learner in fitted]
    if known and known[0].edges is not None:
        options["bins"] = {target: known[0].edges, **(options.get("bins") or {})}
    labels = [state for classes in known for state in classes.states]
    problem = pose(data, target, [x.features for x in every], known=labels, **options)
    # A network answers for any of its variables; a classifier only for the one that it learned.
    learned = [x.target for x in fitted if not isinstance(x.model, Network)]
    for other in aimed + [x for x in learned if x in problem.train.frame.columns]:
        if problem.names.find(other) != 0:
            raise InvalidInput(
                f"A model is for the target {other!r}, but {target!r} is to be predicted. "
                "Give both the same target."
            )
    if not recipes:  # no other learner reads the bins
        problem = replace(
            problem, notes=tuple(x for x in problem.notes if "quantile bins" not in x)
        )
    if any(isinstance(x.prior, Dirichlet) for x in recipes):  # its tables list every state
        return replace(problem, open_states=())
    return problem


def _as_learner(model: Any, prior: Prior, bins: Any, seed: int | None) -> Learner:
    if isinstance(model, Learner):
        return model
    if isinstance(model, Network):
        return Fitted(model)
    if hasattr(model, "fit"):
        from bayesnets.analysis.heldout.scikit import from_scikit

        return from_scikit(model, bins, seed)
    structure, prior = model if _is_pair(model) else (model, prior)
    try:
        return FromRecipe(as_recipe(structure), prior)
    except InvalidInput:
        if isinstance(structure, list) or hasattr(structure, "predecessors"):
            raise
        raise InvalidInput(
            "A model is a recipe such as bn.naive('Outcome'), a graph, a (recipe, prior) pair, a "
            f"scikit-learn classifier or a fitted network, not {model!r:.80}."
        ) from None


def _is_pair(model: Any) -> bool:
    return isinstance(model, list | tuple) and len(model) == 2 and isinstance(model[1], Prior)


def _is_model(model: Any) -> bool:
    return isinstance(model, Recipe | Network) or hasattr(model, "fit") or _is_pair(model)


def _name_of(model: Any) -> str:
    if _is_pair(model):
        return _name_of(model[0])
    if hasattr(model, "fit"):
        return type(model).__name__
    if isinstance(model, Network):
        return "network"
    return model.name if isinstance(model, Recipe) else "graph"
