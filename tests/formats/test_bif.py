import numpy as np
import pytest

import bayesnets as bn
from bayesnets.core.variable import Variable
from bayesnets.formats import bif
from bayesnets.formats.files import read_model, save_model
from tests.formats.models import assert_same, entry, model_of, read_text

HEAD = """network n { }
variable A { type discrete [2] { n, y }; }
variable B { type discrete [3] { lo, mid, hi }; }
variable C { type discrete [2] { n, y }; }
probability ( A ) { table .5, .5; }
probability ( B ) { default 0.2 0.3 0.5; }
probability ( C | B, A ) {
"""
YES = [[0.1, 0.2], [0.3, 0.4], [0.6, 0.7]]


def chances(tmp_path, body):
    model, notes = read_text(tmp_path, "m.bif", HEAD + body + "\n}")
    return model.families[2].table[..., 1], notes


@pytest.mark.parametrize(
    "body",
    [
        "(hi,y) .3 .7; (lo, n) .9,.1; (mid n) .7 .3; ( lo, y ) .8 .2; (hi,n) .4 .6; (mid,y) .6 .4;",
        "table .9 .8 .7 .6 .4 .3 .1 .2 .3 .4 .6 .7;",
        "(lo,n) .9 .1; default .3 .7; (lo,y) .8 .2; (mid,n) .7 .3; (mid,y) .6 .4; (hi,n) .4 .6;",
        '("lo" "n") 9e-1 1E-1; table 0 .8 .7 .6 .4 .3 1 .2 .3 .4 .6 .7; default 1 0;',
        "table .9 .8 /* ; } */ .7 .6 // ; }\n .4 .3 .1 .2 .3 .4 .6 .7; property see http://a/b};",
    ],
)
def test_rows_tables_and_defaults_mean_what_the_description_says(tmp_path, body):
    table, notes = chances(tmp_path, body)
    assert (table.tolist(), notes) == (YES, ())


def test_a_table_that_only_works_row_by_row_is_read_so_with_a_note(tmp_path):
    table, (note,) = chances(tmp_path, "table .9 .1 .8 .2 .7 .3 .6 .4 .4 .6 .3 .7;")
    assert table.tolist() == YES and "running fastest" in note


def test_rows_rounded_to_two_places_are_scaled_with_a_note(tmp_path):
    table, (note,) = chances(tmp_path, "default .33 .66;")
    np.testing.assert_allclose(table, 2 / 3)
    assert "divided by its sum" in note


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("(lo, n) .9 .1;", r"line 7: 'C' has no row for \('lo', 'y'\)"),
        ("default 1 0;\n(lo, n) .9 .1;\n(lo, n) .9 .1;", "line 10: 'C' has this row twice"),
        ("default 1 0;\n(lo, n) .9;\n(lo, y) .1 .9 .1;", "line 9: A row of 'C' needs 2"),
        ("default 1 0;\n(lo, n) 1 0 -1 1;\n(lo, y) ;", "line 9: A row of 'C' needs 2"),
        ("default 1 0;\n\n(lo, n)\n.9 x;", "line 11: Expected a number, but found 'x'"),
        ("default 1 0;\n(lo, maybe) 1 0;", "line 9: 'maybe' is not a state of 'A'"),
        ("(lo) 1 0;", "line 8: .* each parent: 'B', 'A'"),
        ("default .5 .6;", "line 7: .* sum to 1.1"),
        ("default nan 1;", "line 8: A row"),
        ("table .5 .5;", "line 8: .* 2 entries, but needs 12"),
        ("table" + " .5" * 13 + ";", "line 8: .* 13 entries, but needs 12"),
        ("tabel .5 .5;", "line 8: Expected a row"),
        ("property function max; (lo, n): 1 0;", "line 8: .* noisy function 'max' of 'C'"),
        ("default 1 0; }\nprobability (C) { table 1 0;", "line 9: 'C' has a second table"),
        ("default 1 0; }\nprobability (D) { table 1 0;", "line 9: 'D' is not declared"),
        ("default 1 0; }\nvariable A { type discrete [1] {a};", "line 9: 'A' is declared twice"),
        ("default 1 0; }\nvariable D { type discrete [3] {a};", "line 9: 'D' declares 3"),
        ("default 1 0; }\nvariable D { type continuous;", "line 9: .* continuous node 'D'"),
    ],
)
def test_a_mistake_is_refused_at_its_line(tmp_path, body, message):
    with pytest.raises(bn.InvalidInput, match=f"m.bif, {message}"):
        chances(tmp_path, body)


def test_a_row_repeated_in_a_later_batch_is_noticed(tmp_path, monkeypatch):
    monkeypatch.setattr(bif, "_BATCH", 2)
    with pytest.raises(bn.InvalidInput, match="line 9: .* twice"):
        chances(tmp_path, "default 1 0; (lo, n) 1 0;\n(lo, n) 0 1;")


def test_a_cycle_is_spelt_out(tmp_path):
    with pytest.raises(bn.InvalidInput, match="m.bif.*cycle: '[BC]' -> '[BC]' -> '[BC]'"):
        read_text(tmp_path, "m.bif", HEAD.replace("( B )", "( B | C )") + "default 1 0; }")


def test_quotes_protect_anything_and_blocks_come_in_any_order(tmp_path):
    text = """\ufeffprobability ("b; {c}" | property) { ("x // y") 1 0; (table) .25 .75; }\r
    variable "b; {c}" { property size = 5" wide;\r
    type discrete[2] { "a, b" "say \\"c\\"" }; }\r
    variable property { type discrete[2] { "x // y", table }; property "note = a;b"; }\r
    probability (property) { table 1 0; }"""
    model, _ = read_text(tmp_path, "m.bif", text)
    assert entry(model, "b; {c}", **{"property": "table", "b; {c}": 'say "c"'}) == 0.75


def test_a_label_in_another_encoding_is_refused_until_that_is_named(tmp_path):
    text = "// café\nvariable x { type discrete [1] { été }; } probability (x) { table 1; }"
    with pytest.raises(bn.InvalidInput, match="line 2: .*encoding="):
        read_text(tmp_path, "m.bif", text.encode("latin-1"))
    assert read_model(tmp_path / "m.bif", "latin-1")[0].variables[0].states == ("été",)


def test_a_huge_declared_table_is_refused_before_it_is_made(tmp_path):
    names = [f"v{at}" for at in range(40)]
    text = "".join(f"variable {name} {{ type discrete [2] {{ a, b }}; }}" for name in names)
    text += "".join(f"probability ({name}) {{ table 1 0; }}" for name in names[1:])
    with pytest.raises(bn.TooLarge, match="m.bif.*67,108,864"):
        read_text(tmp_path, "m.bif", text + f"probability ({' '.join(names)}) {{ default 1 0; }}")
    with pytest.raises(bn.TooLarge, match="line 1: .*32,767"):
        read_text(tmp_path, "m.bif", "variable x { type discrete [999999999999] { a }; }")


def test_endless_statements_and_numbers_are_not_read_to_their_end(tmp_path):
    with pytest.raises(bn.TooLarge, match="4,194,304"):
        chances(tmp_path, ";" * 5_000_000)
    with pytest.raises(bn.InvalidInput, match="line 8: Expected 12 numbers, but found more"):
        chances(tmp_path, "table" + " 0" * 1_000_000 + " junk;")


def test_a_table_longer_than_one_piece_is_read_whole(tmp_path):
    variables = [Variable(name, tuple(f"s{at}" for at in range(42))) for name in "abc"]
    model = model_of(variables, [(), (), (0, 1)])
    save_model(model, tmp_path / "m.bif")
    assert (tmp_path / "m.bif").stat().st_size > 1_500_000
    assert_same(read_model(tmp_path / "m.bif")[0], model)
