import json
import socket
from datetime import date
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import bayesnets as bn
from bayesnets.app.cli import main
from tests.parts import assert_same, people


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    """A table of several chunks, and a model of it."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("bayesnets.tabular.split.WHOLE_CELLS", 0)
    monkeypatch.setattr("bayesnets.tabular.read.body.BLOCK_BYTES", 2**14)
    people(2000).to_csv("rows.csv", index=False)
    bn.fit(people(2000), bn.naive("sick")).save("net.json")


def run(command):
    main(command.split())


def test_fit_streams_with_the_options_for_reading():
    people(2000).to_csv("odd.csv", index=False, sep=";", na_rep="unsaid")
    run("fit odd.csv --target sick --blanks unsaid -o found.json")
    assert_same(
        bn.load("found.json"), bn.fit(bn.read_table("rows.csv"), bn.naive("sick")), notes=False
    )


@pytest.mark.parametrize("structure", ["naive", "joint", "tree", "auto"])
def test_predict_gives_the_answers_of_the_model_in_the_order_of_the_rows(structure):
    run(f"fit rows.csv --target sick --structure {structure} -o model.json")
    run("predict model.json rows.csv -o scored.csv")
    model, rows, scored = bn.load("model.json"), people(2000), pd.read_csv("scored.csv")
    assert scored["id"].tolist() == list(range(2000))
    assert scored["predicted sick"].tolist() == list(model.predict(rows))
    np.testing.assert_allclose(scored[["P(sick=no)", "P(sick=yes)"]], model.predict_proba(rows))


def test_cells_are_written_as_they_were(capsys):
    Path("new.csv").write_text("code,price,cough\n007,1.50,YES\nNA,2e3,?\n")
    run("predict net.json new.csv")
    lines = capsys.readouterr().out.splitlines()
    assert [line.split(",")[:4] for line in lines[1:]] == [
        ["007", "1.50", "YES", "yes"],
        ["NA", "2e3", "?", "no"],
    ]


def test_a_tie_goes_to_the_state_that_is_more_probable_without_evidence(capsys):
    rows = pd.DataFrame({"x": list("aab"), "y": list("nyy")})
    bn.fit(rows, bn.naive("y"), prior=bn.NoPrior()).save("tie.json")
    Path("new.csv").write_text("x,z\na,1\n")
    run("predict tie.json new.csv --format json")
    [row] = json.loads(capsys.readouterr().out)
    assert (row["predicted y"], row["P(y=n)"], row["z"]) == ("y", pytest.approx(0.5), 1)


def test_each_note_comes_once_with_the_total_of_all_chunks(capsys):
    old = pd.DataFrame({"a": ["p", "q"], "b": ["r", "s"], "y": ["n", "y"]})
    bn.fit(old, bn.naive("y"), prior=bn.NoPrior()).save("strict.json")
    new = pd.DataFrame({"a": ["p", "p", "new", None] * 5000, "b": ["r", "s", "r", "s"] * 5000})
    new.to_csv("new.csv", index=False)
    run("predict strict.json new.csv -o scored.parquet")
    labels, unanswered, _ = capsys.readouterr().err.splitlines()
    assert labels == "note: Took new labels as blanks: 'new' in 'a' (5,000 rows)."
    assert "5,000 rows" in unanswered and "row 2)" in unanswered
    assert pd.read_parquet("scored.parquet")["predicted y"].isna().sum() == 5000


def test_a_run_that_stops_late_leaves_the_old_output_and_nothing_else(monkeypatch):
    rows = people(2000)
    rows.loc[1990, "town"] = "Lima"
    rows.to_csv("rows.csv", index=False)
    Path("scored.csv").write_text("old")
    with pytest.raises(SystemExit, match="'Lima' is not a state of 'town'"):
        run("predict net.json rows.csv --unknown error -o scored.csv")
    answer = bn.Network.predict_proba

    def interrupted(self, frame, **options):
        if frame.index[0] > 1000:
            raise KeyboardInterrupt
        return answer(self, frame, **options)

    monkeypatch.setattr(bn.Network, "predict_proba", interrupted)
    with pytest.raises((KeyboardInterrupt, SystemExit)):
        run("predict net.json rows.csv -o scored.csv")
    assert Path("scored.csv").read_text() == "old"
    assert sorted(path.name for path in Path().iterdir()) == ["net.json", "rows.csv", "scored.csv"]


def test_a_scored_file_can_be_scored_again_in_place():
    run("predict net.json rows.csv -o rows.csv")
    run("predict net.json rows.csv -o rows.csv")
    scored = pd.read_csv("rows.csv")
    assert scored["predicted sick (2)"].equals(scored["predicted sick"]) and len(scored) == 2000


def test_a_file_without_rows_gives_the_header(capsys):
    Path("new.csv").write_text("town,cough\n")
    run("predict net.json new.csv")
    assert capsys.readouterr().out == "town,cough,predicted sick,P(sick=no),P(sick=yes)\n"


def test_an_address_without_a_scheduler_is_a_short_error(monkeypatch):
    monkeypatch.setattr("bayesnets.tabular.cluster.PATIENCE", 0.2)
    with socket.socket() as unheard:  # our own port, on which nothing listens
        unheard.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unheard.getsockname()[1]}"
        with pytest.raises(SystemExit, match="No Dask scheduler answers"):
            run(f"fit rows.csv --target sick -o model.json --scheduler {address}")


def test_parquet_columns_that_are_only_passed_on_keep_their_types_and_digits():
    cells = {
        "cough": ["yes"],
        "amount": [Decimal("1234567890123456789.12")],
        "vector": [[at / 7 for at in range(1536)]],
        "place": [{"town": "Rome"}],
        "raw": [b"\xff"],
        "day": [date(2020, 1, 1)],
    }
    pq.write_table(pa.table(cells), "new.parquet")
    run("predict net.json new.parquet -o scored.parquet")
    assert pq.read_table("scored.parquet", columns=list(cells)).to_pydict() == cells
    run("predict net.json new.parquet -o scored.csv")
    row = pd.read_csv("scored.csv", dtype=str).iloc[0]
    assert [row[name] for name in cells] == [str(value) for (value,) in cells.values()]
