import pickle

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bayesnets as bn
from bayesnets.tabular.encode import Request
from bayesnets.tabular.split import Split
from bayesnets.tabular.stream import Surveyed
from tests.parts import assert_same, cut, people, split

BLANK_PARENT = [("cough", "sick"), ("sick", "fever"), ("town", "fever")]
STRUCTURES = {
    "star": bn.naive("sick"),
    "joint": bn.full_joint("sick"),
    "tan": bn.tan("sick"),
    "kdb": bn.kdb("sick", ["town", "age", "fever", "legs"]),
    "learned": bn.learned("sick", ["town", "age", "fever"]),
    "arcs": [("town", "legs"), ("size", "legs"), ("age", "cough")],
    "em": BLANK_PARENT,
}


@pytest.fixture
def small_chunks(monkeypatch):
    monkeypatch.setattr("bayesnets.tabular.split.WHOLE_CELLS", 0)
    monkeypatch.setattr("bayesnets.tabular.read.parquet.BATCH_CELLS", 1)
    monkeypatch.setattr("bayesnets.tabular.read.body.BLOCK_BYTES", 2**14)


@pytest.mark.parametrize("structure", STRUCTURES.values(), ids=STRUCTURES)
@pytest.mark.parametrize("weights", [None, "w"])
def test_parts_give_the_network_that_the_whole_gives(structure, weights):
    frame = people().assign(**{"w": np.arange(600) % 4} if weights else {})
    expected = bn.fit(frame, structure, weights=weights)
    found = bn.fit(cut(frame, 0, 1, 7, 300, 300, 598, threads=2), structure, weights=weights)
    assert_same(found, expected)


def test_counts_are_those_of_a_crosstab():
    frame = people()
    net = bn.fit(cut(frame, 200, 400), [("town", "legs")])
    np.testing.assert_array_equal(net.model.families[1].counts, pd.crosstab(frame.town, frame.legs))


@given(st.data())
def test_any_cuts_of_any_small_table_give_the_same_network_or_the_same_error(data):
    rows = data.draw(st.integers(1, 30))

    def column(*values):
        return data.draw(st.lists(st.sampled_from(values), min_size=rows, max_size=rows))

    frame = pd.DataFrame(
        {
            "y": column("n", "y", None),
            "text": column(None, *"abcdefghijklmnopqrstuvwxyz"),
            "number": column(np.nan, *np.arange(20) / 4),
            "row id": data.draw(st.permutations(range(rows))),
            "mixed": pd.Series(column(2, "two", 3, None), dtype=object),
            "w": column(0, 1, 2, 0.5),
        }
    )
    cuts = sorted(data.draw(st.lists(st.integers(0, rows), max_size=4)))
    recipe = data.draw(st.sampled_from([bn.naive("y"), bn.full_joint("y")]))
    weights = data.draw(st.sampled_from([None, "w"]))
    try:
        expected = bn.fit(frame, recipe, weights=weights)
    except bn.InvalidInput as error:
        with pytest.raises(bn.InvalidInput) as raised:
            bn.fit(cut(frame, *cuts), recipe, weights=weights)
        assert str(raised.value) == str(error)
    else:
        assert_same(bn.fit(cut(frame, *cuts), recipe, weights=weights), expected)


@pytest.mark.parametrize(
    "options",
    [
        {"bins": {"age": "mdl"}},
        {"bins": {"age": [30, 50], "legs": 2, "id": 3}},
        {"states": {"town": ["Riga", "Oslo", "Lima", "Bern", "Athens"], "size": ["high", "low"]}},
        {"prior": bn.Hierarchical()},
    ],
)
def test_options_mean_the_same_in_parts(options):
    frame, recipe = people(), bn.naive("sick")
    assert_same(bn.fit(cut(frame, 9, 99), recipe, **options), bn.fit(frame, recipe, **options))


def test_a_late_label_outside_the_declared_states_is_an_error():
    with pytest.raises(bn.UnknownLabel, match="'Athens' is not a state of 'town'"):
        bn.fit(cut(people(), 300), bn.naive("fever"), states={"town": ["Oslo", "Bern", "Riga"]})


def test_a_frequency_table_is_refused_unless_its_rows_repeat_in_another_part():
    table = pd.DataFrame({"a": list("xxyy"), "b": list("pqpq"), "Freq": [3, 0, 5, 9]})
    with pytest.raises(bn.InvalidInput, match="weights='Freq'"):
        bn.fit(cut(table, 2), bn.naive("a"))
    assert "Freq" in bn.fit(split([table, table]), bn.naive("a")).states


def test_a_graph_known_beforehand_takes_one_pass():
    passes, table = [], cut(people(), 200, 400)

    class Watched:
        def __init__(self, parts):
            self.parts = parts

        def map(self, *arguments):
            return Watched(self.parts.map(*arguments))

        def merged(self, *arguments):
            passes.append(arguments)
            return self.parts.merged(*arguments)

    bn.fit(Split(table.names, lambda names: Watched(table.parts(names))), bn.naive("sick"))
    assert len(passes) == 1


@pytest.fixture(scope="module")
def crowded():
    """More distinct values than a profile keeps, and more rows than the sample."""
    random, rows = np.random.default_rng(0), 120_000
    return pd.DataFrame(
        {
            "y": random.choice(["n", "y"], rows),
            "row": np.arange(rows),
            "user id": 7 * random.permutation(rows),
            "restarting id": np.arange(rows) % 60_000,
            "token": pd.Series(np.arange(rows)).astype(str) + "x",
            "height": np.sort(random.normal(size=rows)),
        }
    )


def test_crowded_columns_are_screened_alike_and_binned_from_a_sample(crowded):
    whole = bn.fit(crowded, bn.naive("y"))
    found = bn.fit(cut(crowded, 20_000, 60_000), bn.naive("y"))
    assert list(found.states) == ["y", "restarting id", "height"]
    assert found.notes[:-1] == whole.notes
    assert "a seeded sample of 100,000 of the 120,000 rows" in found.notes[-1]
    edges = {v.name: list(v.edges) for v in found.model.variables[1:]}
    np.testing.assert_allclose(edges["height"], whole.model.variables[2].edges, atol=0.02)
    assert_same(found, bn.fit(crowded, bn.naive("y"), bins=edges), notes=False)
    assert_same(bn.fit(cut(crowded, 77_777), bn.naive("y")), found)


def test_a_summary_does_not_grow_with_the_rows(crowded):
    def size(rows):
        table = cut(crowded.iloc[:rows], *range(20_000, rows, 20_000))
        summary = Surveyed.of(table, Request.of(table.names, "y", None), [(0, 1), (0, 5)]).summary
        return len(pickle.dumps(summary))

    assert size(120_000) < 1.05 * size(40_000)


def test_too_many_labels_are_refused(crowded):
    with pytest.raises(bn.TooLarge, match="'token' has more states than the limit of 32,767"):
        bn.fit(cut(crowded, 30_000), bn.naive("y", ["token"]))


def test_a_search_in_a_sample_says_so_and_counts_every_row(monkeypatch):
    monkeypatch.setattr("bayesnets.tabular.stream.SAMPLE_ROWS", 300)
    frame = people().dropna(subset="sick")
    with pytest.warns(bn.Note, match=f"graph in a seeded sample of 300 of the {len(frame)} rows"):
        net = bn.fit(cut(frame, 100), bn.learned(features=["sick", "fever"]))
    assert net.graph.number_of_edges() == 1
    assert {family.counts.sum() for family in net.model.families} == {len(frame)}


def test_the_full_joint_is_refused_past_its_limit(monkeypatch):
    monkeypatch.setattr("bayesnets.tabular.rows.MAX_JOINT_CELLS", 200)
    frame = pd.DataFrame({"a": np.arange(144) % 12, "b": np.arange(144) // 12})
    few = split([frame.iloc[:100]] * 5)
    assert bn.fit(few, bn.full_joint()).model.counts.tolist() == [5] * 100
    for data in (frame, cut(frame, 90), cut(frame, *range(10, 144, 10))):
        with pytest.raises(bn.TooLarge, match="the limit for 2 variables is 100"):
            bn.fit(data, bn.full_joint())


def test_em_rereads_rows_that_it_has_no_room_to_keep(monkeypatch):
    monkeypatch.setattr("bayesnets.tabular.parts.KEPT_BYTES", 0)
    assert_same(bn.fit(cut(people(), 300), BLANK_PARENT), bn.fit(people(), BLANK_PARENT))


@pytest.mark.parametrize("name", ["one.csv", "part-*.csv", "one.parquet", "folder"])
def test_a_streamed_file_gives_the_network_of_the_file_read_whole(name, tmp_path, small_chunks):
    frame = people(3000).assign(code=lambda x: np.where(x.id < 2900, x.id % 3, "X"))
    frame.loc[frame.sick.isna(), "town"] = "Nowhere"  # a label only in rows that are left out
    frame["legs"] = frame.legs.astype("Int64").mask(frame.id > 2990)
    frame.to_csv(tmp_path / "one.csv", index=False)
    frame.to_parquet(tmp_path / "one.parquet", row_group_size=700)
    (tmp_path / "folder").mkdir()
    for at, part in enumerate([frame[:1000], frame[1000:]]):
        part.to_csv(tmp_path / f"part-{at}.csv", index=False)
        part.to_parquet(tmp_path / "folder" / f"{at}.parquet", index=False)
    for recipe in (bn.naive("sick"), bn.full_joint("sick")):
        net = bn.fit(tmp_path / name, recipe)
        assert_same(net, bn.fit(bn.read_table(tmp_path / name), recipe))
        assert net.states["code"] == ("0", "1", "2", "X")
        assert net.states["town"] == ("Athens", "Bern", "Oslo", "Riga")


def test_text_in_a_small_parquet_file_is_sorted(tmp_path):
    pd.DataFrame(
        {"a": list("zyz"), "b": ["q", "p", None], "c": pd.array([None] * 3, "string")}
    ).to_parquet(tmp_path / "t.parquet")
    assert bn.fit(tmp_path / "t.parquet", bn.naive("a")).states == {
        "a": ("y", "z"),
        "b": ("p", "q"),
    }


def test_categories_that_differ_by_row_group_keep_the_order_of_the_whole(tmp_path, small_chunks):
    path = tmp_path / "t.parquet"
    groups = [pa.table({"a": pa.array(list(x) * 600).dictionary_encode()}) for x in ("zy", "xz")]
    pq.write_table(pa.concat_tables(groups), path, row_group_size=1200)
    assert_same(bn.fit(path, bn.naive("a")), bn.fit(bn.read_table(path), bn.naive("a")))


def test_a_file_takes_an_array_of_weights(tmp_path, small_chunks):
    frame, weights = people(), np.arange(600) % 3
    frame.to_parquet(tmp_path / "t.parquet")
    found = bn.fit(tmp_path / "t.parquet", bn.naive("sick"), weights=weights)
    assert_same(found, bn.fit(frame, bn.naive("sick"), weights=weights))
