"""Should you switch doors, and how can the class with the lower likelihood win?"""

import bayesnets as bn
from experiments.study import Study, study


def run(out: Study) -> None:
    monty_hall(out)
    symbols(out)


def monty_hall(out: Study) -> None:
    out.part("1. Monty Hall")
    doors = [1, 2, 3]
    host = {}  # he opens any door that hides no car and was not picked
    for car in doors:
        for pick in doors:
            free = set(doors) - {car, pick}
            host[car, pick] = [(door in free) / len(free) for door in doors]
    game = bn.Network.from_tables(
        states={"Car": doors, "Pick": doors, "Opened": doors},
        parents={"Opened": ["Car", "Pick"]},
        tables={"Car": [1 / 3] * 3, "Pick": [1 / 3] * 3, "Opened": host},
    )
    terms = game.do({"Pick": 1}).bayes_terms("Car", given={"Opened": 3})
    out.show("You pick door 1, and the host opens door 3", terms)
    stay, switch, _ = terms["posterior"]
    out.say(
        f"He opens door 3 with probability {terms['product'].sum():.2f}, the sum of the products. "
        f"Dividing by that, staying wins {stay:.2%} of the time and switching {switch:.2%}."
    )
    game.draw(out.figure("monty_hall.png"), given={"Pick": 1, "Opened": 3})

    played = game.sample(9000, seed=0)
    models = out.star_and_joint("games", played, {"Car": 2}, "Pick", "Opened")
    learned = {
        name: net.probability({"Car": 2}, {"Pick": 1, "Opened": 3}) for name, net in models.items()
    }
    out.say(
        f"From {len(played):,} games, the full joint learns that switching wins "
        f"{learned['empirical']:.0%} of the time. The star says {learned['naive']:.0%}: it makes "
        "the usual mistake, since it cannot see that the host's choice depends on your pick."
    )


def symbols(out: Study) -> None:
    out.part("2. Twelve symbols")
    data = bn.datasets.symbols()
    star = bn.fit(data, bn.naive("label"), prior=bn.NoPrior())
    blue_square = {"color": "blue", "shape": "square"}
    usual = out.show("A blue square", star.bayes_terms("label", blue_square))
    rare = star.with_table("label", [1 / 12, 11 / 12]).bayes_terms("label", blue_square)
    out.show("The same, if plus were rare", rare)
    for terms in (usual, rare):
        plus, minus = terms.loc["plus"], terms.loc["minus"]
        odds = plus / minus
        out.say(
            f"The odds on plus are the prior's {odds['prior']:.3f} times the likelihood's "
            f"{odds['likelihood']:.3f}, which is {odds['product']:.3f}: "
            f"{terms['posterior'].idxmax()} wins."
        )
    out.say(
        "The likelihoods are the same both times. A class with the lower likelihood wins whenever "
        "its prior leads by a larger factor than its likelihood trails."
    )
    star.explain(blue_square).plot(out.figure("blue_square.png"))
    out.star_and_joint("symbols", data, {"label": "plus"}, "color", "shape")


if __name__ == "__main__":
    with study("puzzles", __doc__) as out:
        run(out)
