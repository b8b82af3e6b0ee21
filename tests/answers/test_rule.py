import itertools

import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

import bayesnets as bn
from bayesnets.answers.rule import in_words

CELLS = pd.DataFrame(itertools.product("abcd", "ef", "gh"), columns=["X", "Y", "Z"])


def holds(condition, cell):
    name, states = condition.split(" is ")
    return (cell[name] in states.removeprefix("not ").split(" or ")) != states.startswith("not ")


def follow(rule, cell):
    *exceptions, rest = rule.split("redict ")[1].removesuffix(".").split("; ")
    for decision, clauses in (each.split(" if ", 1) for each in exceptions):
        if any(all(holds(x, cell) for x in c.split(" and ")) for c in clauses.split(", or if ")):
            return decision
    return rest.removeprefix("otherwise ").removeprefix("always ")


@given(st.lists(st.sampled_from(["p", "q", "r", None]), min_size=16, max_size=16).filter(any))
def test_following_the_rule_gives_every_decision(decisions):
    rule = in_words(CELLS, pd.Series(decisions))
    for cell, decision in zip(CELLS.to_dict("records"), decisions, strict=True):
        assert decision is None or follow(rule, cell) == decision


def test_a_chequerboard_is_not_put_in_words():
    cells = pd.DataFrame(itertools.product((0, 1), repeat=6))
    assert "more than 20 clauses" in in_words(cells, cells.sum(axis=1) % 2)


def test_whole_numbers_stay_whole_beside_cells_without_data():
    games = bn.datasets.monty_hall().sample(900, seed=0)
    models = {"joint": bn.full_joint("Car"), "naive": bn.naive("Car")}
    both = bn.compare(
        {x: bn.fit(games, y) for x, y in models.items()}, {"Car": 2}, "Pick", "Opened"
    )
    assert ".0 " not in both.tables["joint"].rule
    assert {type(x) for x in both.disagreements["joint"]} == {int}
