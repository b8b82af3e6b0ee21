import numpy as np
import pytest
from hypothesis import given

import bayesnets as bn
from tests.oracle import Enumeration, known, random_evidence, random_network, randoms, with_blanks


def close(actual, expected):
    np.testing.assert_allclose(actual, expected, rtol=1e-9, atol=1e-13)


def a_case(random):
    net = random_network(random, random.integers(1, 8))
    return net, Enumeration(net), random_evidence(random, net)


def any_rows(random, net, count):
    """Rows that ignore the network, so that some are impossible."""
    rows = net.sample(count, seed=random)
    for name, states in net.states.items():
        rows[name] = random.choice(states, count)
    return rows


@given(randoms)
def test_single_questions_match_enumeration(random):
    net, oracle, evidence = a_case(random)
    asked = random.permutation(oracle.names)[: random.integers(1, 4)].tolist()
    event = {name: net.states[name][-1] for name in asked}
    if oracle.given(evidence).sum() == 0:
        for question in (
            lambda: net.query(asked, evidence),
            lambda: net.probability(event, evidence),
            lambda: net.marginals(evidence),
            lambda: net.most_probable(evidence),
            lambda: net.sample(1, evidence),
            lambda: net.bayes_terms(asked[0], evidence),
        ):
            with pytest.raises(bn.ImpossibleEvidence):
                question()
        return
    close(net.query(asked, evidence), oracle.query(asked, evidence))
    close(net.probability(event, evidence), oracle.query(asked, evidence)[-1])
    for name, marginal in net.marginals(evidence).items():
        close(marginal, oracle.query([name], evidence))
    joint = oracle.given(evidence)
    guess = {**evidence, **net.most_probable(evidence)}
    close(joint[tuple(net.states[x].index(guess[x]) for x in oracle.names)], joint.max())
    terms = net.bayes_terms(asked[0], evidence)
    close(terms["prior"], oracle.query(asked[:1], {}))
    close(terms["product"], oracle.query(asked[:1], evidence) * joint.sum())
    close((terms["prior"] * terms["likelihood"]).fillna(0), terms["product"])


@pytest.mark.parametrize("count", [1, 5, 3000])  # alone, in one block, and with folded steps
@given(randoms)
def test_rows_with_any_blanks_match_enumeration(count, random):
    net, oracle, _ = a_case(random)
    rows = with_blanks(any_rows(random, net, count), random, random.choice([0, 0.3]))
    target = str(random.choice(oracle.names))
    chances, logs = net.predict_proba(rows, target), net.log_likelihood(rows)
    for at in random.permutation(count)[:4]:
        evidence = known(rows.iloc[at])
        close(np.exp(logs.iloc[at]), oracle.given(evidence).sum())
        evidence.pop(target, None)
        close(chances.iloc[at], oracle.query([target], evidence))


@given(randoms)
def test_impute_gives_the_best_joint_state_with_absent_columns_summed_out(random):
    net, oracle, _ = a_case(random)
    rows = with_blanks(net.sample(6, seed=random), random).iloc[:, : random.integers(1, 9)]
    filled = net.impute(rows)
    assert filled.mask(rows.isna()).equals(rows)
    for (_, before), (_, after) in zip(rows.iterrows(), filled.iterrows(), strict=True):
        blanks = before.index[before.isna()].tolist()
        chosen = oracle.given(after.to_dict()).sum() / oracle.given(known(before)).sum()
        close(chosen, oracle.query(blanks, known(before)).max())


@pytest.mark.parametrize("seed", range(12))
def test_samples_follow_the_posterior(seed):
    random = np.random.default_rng(seed)
    net, oracle, evidence = a_case(random)
    if oracle.given(evidence).sum() == 0:
        evidence = {}
    rows = net.sample(40_000, evidence, seed=seed)
    shares = rows.groupby(oracle.names, observed=False).size().to_numpy() / len(rows)
    expected = oracle.query(oracle.names, evidence)
    assert (
        abs(shares - expected) <= 5 * np.sqrt(expected / len(rows)) + 1e-4 * (expected > 0)
    ).all()
    assert rows.equals(net.sample(40_000, evidence, seed=seed))
    estimate = net.query(oracle.names[0], evidence, engine="sampling")
    slack = 2.5 / np.sqrt(estimate.attrs["effective_sample_size"])
    np.testing.assert_allclose(estimate, oracle.query(oracle.names[:1], evidence), atol=slack)


@given(randoms)
def test_do_cuts_the_arcs_into_a_variable(random):
    net = random_network(random, 5, zeros=False, fewest_states=2)
    changed, oracle = net.do({"v2": "s1"}), Enumeration(net)
    # The truncated product: the joint without the factor of v2.
    own = np.ones_like(oracle.joint)
    members = [*net.graph.predecessors("v2"), "v2"]
    table = net.cpt("v2").to_numpy().reshape([len(net.states[x]) for x in members])
    own = np.einsum(own, range(5), table, [oracle.names.index(x) for x in members], range(5))
    close(changed.query(oracle.names), (oracle.given({"v2": "s1"}) / own).ravel())
    assert not list(changed.graph.predecessors("v2"))


def test_a_plan_for_each_pattern_of_blanks_gives_the_same_answers():
    random = np.random.default_rng(3)
    net = random_network(random, 40, zeros=False, fewest_states=3)
    rows = with_blanks(net.sample(30, seed=0), random, 0.1)
    little = 60_000  # bytes: enough for any one row, but not for a plan that serves them all
    with pytest.raises(bn.TooLarge):
        net.marginals(max_memory=little)
    close(net.predict_proba(rows, "v7", max_memory=little), net.predict_proba(rows, "v7"))
    assert net.impute(rows, max_memory=little).equals(net.impute(rows))


@pytest.mark.parametrize("seed", range(5))
def test_pgmpy_gives_the_same_answers(seed):
    random = np.random.default_rng(seed)
    net = random_network(random, 12, zeros=False, fewest_states=2)
    evidence = random_evidence(random, net)
    close(net.query(["v3", "v0"], evidence, engine="pgmpy"), net.query(["v3", "v0"], evidence))
