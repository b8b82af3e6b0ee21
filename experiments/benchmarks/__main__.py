"""Run the benchmarks, or the topics named, and print the results as Markdown."""

import importlib
import shutil
import sys
import warnings

import bayesnets as bn
from experiments.benchmarks.harness import Row

TOPICS = (
    *("inference", "fitting", "startup", "reading", "formats"),
    *("structure", "classifiers", "evaluation", "streaming", "pages"),
)


def main(topics: list[str]) -> None:
    if unknown := set(topics) - set(TOPICS):
        sys.exit(f"No such topic: {', '.join(unknown)}. Choose from {', '.join(TOPICS)}.")
    if shutil.which("Rscript") is None:
        print("R is absent, so the rows against R's bnlearn are left out.", file=sys.stderr)
    warnings.simplefilter("ignore", bn.Note)
    for topic in topics or TOPICS:
        print(f"\n### {topic.capitalize()}\n")
        print("| work | case | bayesnets | peer | peer's | ratio | goal |\n" + "|---" * 7 + "|")
        work = ""
        for row in importlib.import_module(f"{__package__}.{topic}").run():
            print(_line(row, "" if row.work == work else row.work), flush=True)
            work = row.work


def _line(row: Row, work: str) -> str:
    goal = ""
    if row.target is not None:
        goal = f"{row.target:.3g}" + ("" if row.ratio >= row.target else ", **missed**")
    ours, theirs = (_amount(x, row.unit) for x in (row.ours, row.theirs))
    cells = (work, row.case, ours, row.peer, theirs, _amount(row.ratio, ""), goal)
    return f"| {' | '.join(cells)} |"


def _amount(value: float, unit: str) -> str:
    if unit == "s" and value < 1:
        value, unit = (value * 1e3, "ms") if value >= 1e-3 else (value * 1e6, "µs")
    return f"{value:,.0f} {unit}".strip() if abs(value) >= 100 else f"{value:.3g} {unit}".strip()


if __name__ == "__main__":
    main(sys.argv[1:])
