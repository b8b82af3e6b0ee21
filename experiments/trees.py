"""Does a decision tree beat the networks on the same splits?"""

import shlex
import subprocess
import sys

import pandas as pd

import bayesnets as bn
from experiments.study import Study, study

# For each table, the class that the star and the full joint are asked about.
EVENTS = {
    "play_tennis": {"PlayTennis": "Yes"},
    "restaurant": {"WillWait": "Yes"},
    "zoo": {"type": "mammal"},
    "credit": {"class": "+"},
}
COMMANDS = (
    "split zoo --target type --train zoo_train.csv --test zoo_test.csv",
    "fit zoo_train.csv --target type --structure tree -o zoo_tree.json",
    "evaluate zoo_tree.json --test zoo_test.csv",
)


def run(out: Study) -> None:
    loaded = {name: out.load(getattr(bn.datasets, name), f"the {name} table") for name in EVENTS}
    tables = {name: data for name, data in loaded.items() if data is not None}
    targets = {name: next(iter(event)) for name, event in EVENTS.items()}

    out.part("1. PlayTennis, node by node")
    tree = bn.DecisionTree().fit(tables["play_tennis"], "PlayTennis")
    out.show("The tree, with each node's entropy and gains", tree.to_text(gains=True))

    out.part("2. The root of each tree")
    roots = {}
    for name, data in tables.items():
        tree = bn.DecisionTree().fit(data, targets[name])
        tree.draw(out.figure(f"{name}_tree.png"))
        stump = bn.DecisionTree(max_depth=1).fit(data, targets[name])
        alone = (stump.predict(data) == data[targets[name]]).mean()
        root = tree.nodes_.loc[0, ["entropy", "split", "gain"]]
        roots[name] = {"rows": len(data), **root, "right with that split alone": alone}
    out.show("The roots", pd.DataFrame.from_dict(roots, orient="index"))

    out.part("3. Five random 80/20 splits of each")
    accuracy = {}
    for name, data in tables.items():
        target = targets[name]
        rivals = {
            "tree": bn.DecisionTree(),
            "naive": bn.naive(target),
            "joint": bn.full_joint(target),
        }
        scored = bn.evaluate(rivals, data, target, holdout=0.2, repeats=5)
        out.show(f"Held out from {name}", scored.brief)
        scored.plot(out.figure(f"{name}_scores.png"))
        accuracy[name] = scored.scores["accuracy"]
    out.show("Mean accuracy", pd.DataFrame(accuracy).T)

    out.part("4. From the command line")
    for command in COMMANDS:
        words = [sys.executable, "-m", "bayesnets", *shlex.split(command)]
        said = subprocess.check_output(words, cwd=out.folder, stderr=subprocess.STDOUT, text=True)
        out.show(f"bayesnets {command}", said.strip())

    out.part("5. The star and the full joint, by the two most telling columns")
    for name, data in tables.items():
        first, second = bn.information_gain(data, targets[name]).index[:2]
        out.star_and_joint(name, data, EVENTS[name], first, second)


if __name__ == "__main__":
    with study("trees", __doc__) as out:
        run(out)
