import pytest

import bayesnets as bn
from tests.formats.models import entry, read_text

NODES = """node A { states = ("n" "y"); label = "50% \\"sure\\"; {or not}"; }
discrete node B { states = (lo mid hi); position = (1 -2); }  % potential ( A ) { "
potential ( A | ) { data = ( 1 3 ); }
"""


def test_rows_are_weights_with_the_first_parent_slowest(tmp_path):
    text = NODES + "potential (B | A) { data = ((1 1 2)  % A = n )\n (0 0.1 0.9)); }"
    model, (note,) = read_text(tmp_path, "m.net", "net { node_size = (1 2); }" + text)
    assert entry(model, "A", A="y") == 0.75
    assert (entry(model, "B", A="n", B="hi"), entry(model, "B", A="y", B="hi")) == (0.5, 0.9)
    assert "'A', 'B'" in note and "divided by its sum" in note


def test_a_class_without_instances_is_a_network_and_what_is_skipped_is_said(tmp_path):
    text = f"""class C {{ inputs = (); {NODES.replace("( 1 3 );", "( 1 0 ); experience = (9);")}
    potential (B | A) {{ model_nodes = (); model_data = ( ); }} }} % class C"""
    model, notes = read_text(tmp_path, "m.net", text)
    assert entry(model, "B", A="y", B="lo") == 1 / 3
    assert "without its experience" in notes[0] and "uniform" in notes[1]


@pytest.mark.parametrize(
    ("attributes", "states"),
    [
        ("subtype = interval; state_values = (-infinity 0 2.5);", ("-infinity - 0", "0 - 2.5")),
        ("subtype = number; state_values = (3 7);", ("3", "7")),
        ("subtype = boolean;", ("false", "true")),
        ("", ("0", "1")),
    ],
)
def test_states_without_labels_are_named_by_their_values(tmp_path, attributes, states):
    text = f'node A {{ states = ("" ""); {attributes} }} potential (A) {{ data = (1 0); }}'
    assert read_text(tmp_path, "m.net", text)[0].variables[0].states == states


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ("continuous node X { }", "line 4: .* continuous node 'X'"),
        ('decision D { states = ("a"); } utility U { }', "line 4: .* decision node 'D'.*'U'"),
        ("instance I : Other (a = A; b = c) { }", "line 4: .* instance node 'I'"),
        ("potential (B) { model_data = (Poisson (2)); }", "line 4: .* expression .* 'B'"),
        ("", "line 2: 'B' has no table"),
        ("potential (B) {\ndata = (1 1); }", "line 5: .* 2 entries, but needs 3"),
        ("potential (B) { data = (1 1\n one); }", "line 5: Expected a number"),
        ("potential (B) { data = (0 0 0); }", "line 4: .* sum to 0"),
        ("potential (B) { data = (2 -1 0); }", "line 4: .* negative"),
        ("potential (B) { data = (1e308 1e308 0); }", "line 4: .* sum to 0"),
        ("potential (B) { data = ((1 0 0); }", "line 4: The brackets"),
        ("potential (B) { date = (1 0 0); }", "line 4: Expected 'data'"),
        ("potential (B) { experience = (1) data = (1 0 0); }", "line 4: Expected 'data'"),
        ("potential (B A) { data = (1 0 0); }", r"line 4: Expected '\( child"),
    ],
)
def test_what_cannot_be_read_is_refused_by_name_and_line(tmp_path, rest, message):
    with pytest.raises(bn.InvalidInput, match=f"m.net, {message}"):
        read_text(tmp_path, "m.net", NODES + rest)


def test_deep_nesting_is_refused(tmp_path):
    data = "(" * 10**5 + "1 0 0" + ")" * 10**5
    with pytest.raises(bn.TooLarge, match="100 levels"):
        read_text(tmp_path, "m.net", f"{NODES} potential (B) {{ data = {data}; }}")
