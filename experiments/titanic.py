"""Who died on the Titanic, and which table would you trust next time?"""

import pandas as pd

import bayesnets as bn
from experiments.study import Study, study

DEATH, ROWS, COLUMNS = {"Outcome": "death"}, "Class", ["Gender", "Age"]


def run(out: Study) -> None:
    people = bn.datasets.titanic()
    recipes = {"empirical": bn.full_joint("Outcome"), "naive": bn.naive("Outcome")}
    counted, star = (bn.fit(people, recipe, prior=bn.NoPrior()) for recipe in recipes.values())

    out.part("1. The joint table")
    joint = counted.query([ROWS, "Outcome", *COLUMNS])
    out.show("Pr(Gender, Age, Class, Outcome)", joint.unstack(COLUMNS, sort=False))

    out.part("2. The empirical table")
    plain = out.show("Plain frequencies", counted.table(DEATH, ROWS, COLUMNS))
    out.show("Their classification table", plain.classification)
    out.say(plain.rule)
    estimate = bn.fit(people, recipes["empirical"]).table(DEATH, ROWS, COLUMNS)
    out.show(
        "The Bayesian estimate, which is never 0 or 1", estimate.probability.mask(estimate.fallback)
    )

    out.part("3. The naive table")
    out.show("Pr(Outcome)", star.cpt("Outcome"))
    for name in (*COLUMNS, ROWS):
        out.show(f"Pr({name} | Outcome)", star.cpt(name))
    naive = out.show("Multiplied out", star.table(DEATH, ROWS, COLUMNS, support_from=people))
    out.show("Its classification table", naive.classification)
    out.say(naive.rule)

    out.part("4. Side by side, as Bayesian estimates")
    models = out.star_and_joint("titanic", people, DEATH, ROWS, COLUMNS)
    right = {name: net.predict(people).eq(people["Outcome"]).sum() for name, net in models.items()}
    out.show(f"Right, of these {len(people):,} people", pd.Series(right, name="people"))

    out.part("5. The same through pgmpy")
    gaps = {name: gap_to_pgmpy(net, people) for name, net in models.items()}
    out.show("The largest difference in any cell", pd.Series(gaps, name="gap").map("{:.1e}".format))

    out.part("6. Which table to trust in another such disaster")
    curve = bn.learning_curve(recipes, people, sizes=[10, 20, 40, 75, 150, 400, 1000], repeats=300)
    out.show("The learning curve", curve).plot(out.figure("learning_curve.png"))
    out.say(f"With {len(people):,} people to learn from, trust the {curve.leader} table.")

    out.part("7. The graph between the two")
    learned = bn.fit(people, bn.learned("Outcome", tiers=[[*COLUMNS, ROWS], ["Outcome"]]))
    graphs = {"naive": models["naive"], "learned": learned, "empirical": models["empirical"]}
    bn.draw(graphs, out.figure("three_graphs.svg"))
    out.show("The learned arcs", "\n".join(f"{a} -> {b}" for a, b in learned.graph.edges))
    scores = {
        score: {name: net.score(people, score) for name, net in graphs.items()}
        for score in ("bdeu", "bic")
    }
    out.show("Each graph's score; higher is better", pd.DataFrame(scores))


def gap_to_pgmpy(net: bn.Network, people: pd.DataFrame) -> float:
    """Fit the same graph with pgmpy's estimator, and ask pgmpy's variable elimination."""
    from pgmpy.models import DiscreteBayesianNetwork
    from pgmpy.parameter_estimator import DiscreteBayesianEstimator

    estimator = DiscreteBayesianEstimator(prior_type="BDeu", equivalent_sample_size=5)
    refitted = DiscreteBayesianNetwork(net.graph.edges).fit(people, estimator=estimator)
    theirs = bn.from_pgmpy(refitted).table(DEATH, ROWS, COLUMNS, engine="pgmpy")
    ours = net.table(DEATH, ROWS, COLUMNS)
    return float((ours.probability - theirs.probability).abs().max(axis=None, skipna=False))


if __name__ == "__main__":
    with study("titanic", __doc__) as out:
        run(out)
