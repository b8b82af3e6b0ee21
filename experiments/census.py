"""Does dropping the column sex from the 1994 census hide it?"""

import argparse

import numpy as np
import pandas as pd

import bayesnets as bn
from experiments.study import Study, study

SMOOTHED = {"naive": (bn.naive("sex"), bn.Laplace(1))}


def run(out: Study, file: str | None = None, target: str = "class") -> None:
    files = out.load(lambda: [bn.datasets.census(x) for x in ("train", "test")], "parts 1 to 5")
    if files is not None:
        on_the_supplied_split(out, *files)
        what_leaks(out, *files)
    numbers = bn.read_table(file) if file else out.load(bn.datasets.credit, "part 6")
    if numbers is not None:
        binning(out, numbers, target)


def on_the_supplied_split(out: Study, train: pd.DataFrame, test: pd.DataFrame) -> None:
    out.part("1. Guessing")
    counts = train["sex"].value_counts()
    out.show("The training rows", pd.DataFrame({"rows": counts, "share": counts / len(train)}))
    scored = bn.evaluate(SMOOTHED, train, test=test)
    out.show("A coin flip, as expected", scored.confusion["coin flip"])
    out.show("The majority rule", scored.confusion["majority"])

    out.part("2. Naive Bayes")
    smoothed = bn.fit(train, bn.naive("sex"), prior=bn.Laplace(1))
    out.show("The log prior", np.log(smoothed.query("sex")).map(repr).rename("log"))
    out.show("On the test file", scored)

    out.part("3. Without smoothing")
    plain = bn.fit(train, bn.naive("sex"), prior=bn.NoPrior())
    cells = pd.concat({name: plain.cpt(name).T.stack() for name in train.columns.drop("sex")})
    zeros = out.show("The zero counts", cells[cells == 0].rename("probability"))
    column, value, _ = zeros.index[0]
    wife = {"relationship": "Wife", column: value}
    answers = {"no smoothing": plain.query("sex", wife), "Laplace": smoothed.query("sex", wife)}
    out.show(f"One zero overrules all else. A Wife in {value}", pd.DataFrame(answers))

    out.part("4. With Husband and Wife merged into Partner")
    merged = [bn.datasets.census(split, corrected=True) for split in ("train", "test")]
    out.show("Corrected, on the test file", bn.evaluate(SMOOTHED, merged[0], test=merged[1]))


def what_leaks(out: Study, train: pd.DataFrame, test: pd.DataFrame) -> None:
    out.part("5. What gives it away")
    out.star_and_joint("census", train, {"sex": "Female"}, "relationship", "income")
    rivals = {"naive": bn.naive("sex"), "full joint": bn.full_joint("sex")}
    supplied, crossed = bn.evaluate(rivals, train, test=test), bn.evaluate(rivals, train)
    ways = {"test file": supplied.scores, "cross-validation": crossed.scores}
    out.show("Accuracy", pd.DataFrame({way: x["accuracy"] for way, x in ways.items()}))
    if supplied.overlap is not None:
        out.say(
            f"{supplied.overlap.repeats:.0%} of test rows occur in the training file, but only "
            f"{supplied.overlap.twins:.0%} of training rows have a twin there. That rewards a "
            "model that memorises, so the rest uses the training file alone."
        )
    out.show("Each column's gain in bits", bn.information_gain(train, "sex"))
    audit = out.show("The audit", bn.audit(train, "sex"))
    audit.plot(out.figure("audit.png"))
    merged = bn.audit(bn.datasets.census("train", corrected=True), "sex", drops=0)
    out.show("The audit with Husband and Wife merged", merged.verdict)

    past = train.sample(frac=0.5, random_state=0)
    applicants, hired = train.drop(past.index), {}
    for gone in (["sex"], ["sex", *audit.columns["column"][:3]]):
        model = bn.fit(past.drop(columns=gone), bn.naive("income"))
        chosen = model.predict(applicants) == ">50K"
        hired[", ".join(gone)] = chosen.groupby(applicants["sex"], observed=True).mean()
    rates = pd.DataFrame(hired).T.rename_axis("never shown")
    out.show("The share hired by a model that picks likely high earners", rates)
    first, last = rates["Male"] / rates["Female"]
    out.say(
        f"A model that never sees sex hires men {first:.1f} times as often as women, and "
        f"{last:.1f} times without the three worst columns too. Dropping columns does not make a "
        "decision blind: keep the protected column aside, and check the decisions against it."
    )


def binning(out: Study, data: pd.DataFrame, target: str) -> None:
    out.part("6. Numbers")
    quantiles = bn.fit(data, bn.naive(target))
    numeric = [x for x in data.select_dtypes("number") if x in quantiles.states and x != target]
    rules = {"quantiles": None, "mdl": dict.fromkeys(numeric, "mdl")}
    scores = {}
    for name, bins in rules.items():
        states = bn.fit(data, bn.naive(target), bins=bins).states
        cuts = (f"{x}: {'  '.join(map(str, states[x]))}" for x in numeric)
        out.show(f"Bins by {name}", "\n".join(cuts) or "No column holds numbers.")
        scores[name] = bn.evaluate(bn.naive(target), data, bins=bins).scores.loc["naive"]
    out.show("The star's scores, with edges set inside each fold", pd.DataFrame(scores).T)
    best, *others = bn.information_gain(data, target, numeric or None).index[:2]
    bn.plot_counts(data, target, best, out.figure("bins.png"))
    out.star_and_joint("numbers", data, {target: quantiles.predict(data).iloc[0]}, best, others)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "file", nargs="?", help="a table of your own for part 6, in place of credit"
    )
    parser.add_argument("--target", default="class", help="the column to predict in that table")
    arguments = parser.parse_args()
    with study("census", __doc__) as out:
        run(out, arguments.file, arguments.target)
