import functools
import http.server
import subprocess
import sys
import threading

import pandas as pd
import pytest

import bayesnets as bn
from bayesnets import datasets


def test_titanic_has_the_published_counts_in_the_published_order():
    people = datasets.titanic()
    assert {name: list(people[name].cat.categories) for name in people} == {
        "Class": ["1st", "2nd", "3rd", "crew"],
        "Gender": ["male", "female"],
        "Age": ["child", "adult"],
        "Outcome": ["death", "survival"],
    }
    assert people.groupby(list(people), observed=False).size().tolist() == [
        *(0, 5, 118, 57, 0, 1, 4, 140),
        *(0, 11, 154, 14, 0, 13, 13, 80),
        *(35, 13, 387, 75, 17, 14, 89, 76),
        *(0, 0, 670, 192, 0, 0, 3, 20),
    ]
    assert people.index.equals(pd.RangeIndex(2201))


def test_titanic_imports_nothing_heavy():
    program = (
        "import sys, bayesnets as bn; bn.datasets.titanic(); "
        "print(*{'numba', 'pooch', 'scipy', 'networkx'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == ""


def test_steak_has_the_counts_of_the_raw_export(samples):
    raw = pd.read_csv(samples / "tables" / "steak-risk-survey.csv", skiprows=[1]).iloc[:, 1:]
    survey = datasets.steak()
    raw = raw.set_axis(survey.columns, axis=1).dropna(subset="result")

    def rows(frame):
        return sorted(map(tuple, frame.astype(object).fillna("").map(str.lower).to_numpy()))

    assert rows(survey) == rows(raw)


def test_zoo_matches_the_published_file(samples):
    raw = pd.read_csv(samples / "tables" / "zoo.data", header=None, index_col=0)
    zoo = datasets.zoo()
    traits = zoo.drop(columns="type").astype(object).map(lambda x: {"no": 0, "yes": 1}.get(x, x))
    assert traits.to_numpy().tolist() == raw.iloc[:, :-1].to_numpy().tolist()
    assert len(set(zip(zoo["type"], raw.iloc[:, -1], strict=True))) == 7


def test_none_is_a_value_in_the_restaurant():
    assert (datasets.restaurant()["Patrons"] == "None").sum() == 2


def test_symbols_give_the_worked_likelihoods():
    shares = datasets.symbols().groupby("label", observed=True)
    blue_square = shares.apply(
        lambda x: (x["color"] == "blue").mean() * (x["shape"] == "square").mean(),
        include_groups=False,
    )
    assert blue_square.tolist() == pytest.approx([15 / 49, 9 / 25])


def test_monty_hall_rewards_switching():
    game = datasets.monty_hall()
    assert game.probability({"Opened": 3}, given={"Pick": 1}) == pytest.approx(1 / 2)
    assert game.query("Car", {"Pick": 1, "Opened": 3}).tolist() == pytest.approx([1 / 3, 2 / 3, 0])


def test_census_and_credit_come_from_the_named_folder(samples, monkeypatch):
    monkeypatch.setenv("BAYESNETS_DATA", str(samples / "data"))
    train, test = datasets.census("train"), datasets.census("test")
    assert list(train["sex"].value_counts(sort=False).items()) == [
        ("Male", 19633),
        ("Female", 9365),
    ]
    assert len(test) == 7419 and test.dtypes.equals(train.dtypes)
    partners = datasets.census("train", corrected=True)["relationship"]
    assert (partners == "Partner").equals(train["relationship"].isin(["Husband", "Wife"]))
    assert "Wife" not in partners.cat.categories
    credit = datasets.TABLES["credit"]()
    assert (len(credit), credit.isna().sum().sum()) == (690, 67)
    assert credit.select_dtypes("number").shape[1] == 6


def test_an_unknown_split_is_refused():
    with pytest.raises(bn.InvalidInput, match="'train' and 'test'"):
        datasets.census("validation")


def test_an_edited_file_in_the_named_folder_is_refused(tmp_path, monkeypatch):
    (tmp_path / "crx.data").write_text("b,30.83\n")
    monkeypatch.setenv("BAYESNETS_DATA", str(tmp_path))
    with pytest.raises(bn.InvalidInput, match="checksum"):
        datasets.credit()


@pytest.fixture
def served(tmp_path, monkeypatch):
    """Where a server on loopback looks for crx.data; the cache is `tmp_path / "cache"`."""
    import pooch

    class Quiet(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *args):
            pass

    handler = functools.partial(Quiet, directory=tmp_path / "site")
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(datasets, "_HOST", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(pooch, "os_cache", lambda name: tmp_path / "cache")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("BAYESNETS_DATA", raising=False)
        path = tmp_path / "site" / datasets._REMOTE["crx.data"].folder / "crx.data"
        path.parent.mkdir(parents=True)
        yield path
        server.shutdown()


def test_a_download_happens_once(served, samples):
    served.write_bytes((samples / "data" / "crx.data").read_bytes())
    first = datasets.credit()
    served.unlink()
    assert len(first) == 690 and datasets.credit().equals(first)


def test_a_download_with_the_wrong_checksum_is_not_kept(served, tmp_path):
    served.write_text("something else")
    with pytest.raises(bn.InvalidInput, match="checksum is wrong"):
        datasets.credit()
    assert not list((tmp_path / "cache").iterdir())


def test_a_failed_download_names_the_file_and_the_variable(served):
    with pytest.raises(bn.InvalidInput, match=r"crx\.data.*BAYESNETS_DATA"):
        datasets.credit()
