"""The studies reach the published values, which appear here and nowhere in the studies."""

import functools
import http.server
import re
import threading

import numpy as np
import pytest
from pytest import approx

import bayesnets as bn
from bayesnets import datasets
from bayesnets.answers import style
from experiments import census, puzzles, steak, titanic, trees
from experiments.study import study


@pytest.fixture(scope="module", autouse=True)
def offline(tmp_path_factory):
    """Downloads go to an empty server on loopback, and pictures are coarse, to save time."""
    import pooch

    class Quiet(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *args):
            pass

    empty = tmp_path_factory.mktemp("empty")
    handler = functools.partial(Quiet, directory=empty)
    with (
        http.server.HTTPServer(("127.0.0.1", 0), handler) as server,
        pytest.MonkeyPatch.context() as patch,
    ):
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        patch.setattr(datasets, "_HOST", f"http://127.0.0.1:{server.server_port}")
        patch.setattr(pooch, "os_cache", lambda name: empty / "cache")
        patch.setattr(style, "resolution", lambda figure: 30)
        patch.setenv("no_proxy", "127.0.0.1")
        patch.setenv("BAYESNETS_DATA", str(empty))
        yield
        server.shutdown()


@pytest.fixture
def downloaded(samples, monkeypatch):
    monkeypatch.setenv("BAYESNETS_DATA", str(samples / "data"))


def ran(module, folder, *arguments):
    """What the study showed, and its account, whose every picture exists."""
    with study("it", module.__doc__, folder) as out:
        module.run(out, *arguments)
    account = (folder / "it" / "README.md").read_text(encoding="utf-8")
    for picture in re.findall(r"^!\[.*\]\((.*)\)$", account, re.MULTILINE):
        assert (folder / "it" / picture).stat().st_size
    return out.shown, account


def test_titanic(tmp_path, capsys):
    shown, account = ran(titanic, tmp_path)
    joint = shown["Pr(Gender, Age, Class, Outcome)"]
    assert joint.size == 32 and joint.loc[("crew", "death"), ("male", "adult")] == approx(
        670 / 2201
    )
    assert shown["Plain frequencies"].probability.loc["3rd"].tolist() == approx(
        [35 / 48, 387 / 462, 17 / 31, 89 / 165]
    )
    naive = [
        [0.316935, 0.527924, 0.043727, 0.099270],
        [0.522135, 0.724782, 0.097214, 0.206056],
        [0.696059, 0.846617, 0.184136, 0.352318],
        [0.710219, 0.855222, 0.194548, 0.367951],
    ]
    assert shown["Multiplied out"].probability.to_numpy() == approx(np.array(naive), abs=1e-6)
    both = shown["The full joint and the star on titanic"]
    first = {name: table.probability.loc["1st"].tolist() for name, table in both.tables.items()}
    assert first["naive"] == approx([0.318079, 0.528467, 0.044317, 0.100250], abs=1e-6)
    assert first["empirical"] == approx([0.029412, 0.673975, 0.119048, 0.028800], abs=1e-6)
    assert both.disagreements.iloc[:, :3].to_numpy().tolist() == [
        ["2nd", "male", "child"],
        ["3rd", "female", "child"],
        ["3rd", "female", "adult"],
    ]
    assert shown["Right, of these 2,201 people"].to_dict() == {"empirical": 1740, "naive": 1713}
    assert shown["The largest difference in any cell"].astype(float).lt(1e-9).all()
    curve = shown["The learning curve"]
    losses = curve.scores.loc[[20, 400], ["empirical", "naive"]].to_numpy()
    assert losses == approx(np.array([[0.635, 0.593], [0.496, 0.525]]), abs=0.01)
    assert [tuple(x) for x in curve.crossovers] == [(approx(75, abs=15), "naive", "empirical")]
    scores = shown["Each graph's score; higher is better"]["bdeu"]
    assert scores[["naive", "empirical"]].tolist() == approx([-5494.11, -5233.14], abs=0.005)
    assert scores.idxmax() == "learned"
    assert "predict death if Gender is male and Age is adult, or if Class is 3rd" in account
    assert "The decisions differ in 3 cells" in capsys.readouterr().out


def test_steak(tmp_path):
    shown, account = ran(steak, tmp_path)
    assert shown["The choices"].tolist() == [267, 279]
    smokers = shown["Pr(answer | result), among those who answered"].loc["smoke", "yes"]
    assert smokers.tolist() == approx([47 / 262, 37 / 271])
    assert shown["The prediction"].to_numpy().sum() == approx(1)
    lines = re.findall(r"right ([\d.]+)% of the time \(([\d.]+)% to .*?is (not )?clearly", account)
    assert len(lines) == 6
    for score, low, doubt in lines:  # gambling alone gets 56%, but within the luck of 54%
        assert 48 < float(score) < 58 and float(low) < 54 and doubt


def test_census(tmp_path, downloaded):
    shown, _ = ran(census, tmp_path)
    assert shown["The training rows"]["rows"].tolist() == [19633, 9365]
    assert shown["A coin flip, as expected"].to_numpy().tolist() == [[2446.5] * 2, [1263] * 2]
    assert shown["The majority rule"].to_numpy().tolist() == [[4893, 0], [2526, 0]]
    logs = shown["The log prior"].astype(float).tolist()
    assert logs == approx([-0.39003307271614496, -1.1302097192251246], abs=1e-14)
    plain, merged = shown["On the test file"], shown["Corrected, on the test file"]
    assert plain.confusion["naive"].to_numpy().tolist() == [[3734, 1159], [185, 2341]]
    assert merged.confusion["naive"].to_numpy().tolist() == [[3735, 1158], [496, 2030]]
    assert shown["The zero counts"].index.tolist() == [("occupation", "Armed-Forces", "Female")]
    wife = shown["One zero overrules all else. A Wife in Armed-Forces"].loc["Female"]
    assert wife["no smoothing"] == 0 and wife["Laplace"] > 0.9
    assert shown["Each column's gain in bits"][:3].round(4).to_dict() == {
        "relationship": 0.3934,
        "marital_status": 0.1659,
        "occupation": 0.1487,
    }
    assert plain.overlap[:2] == approx((0.93, 0.70), abs=0.005)
    accuracy = shown["Accuracy"].loc[["naive", "full joint"]]
    assert accuracy.loc["full joint"].tolist() == approx([0.878, 0.770], abs=0.005)
    assert accuracy.idxmax().tolist() == ["full joint", "naive"]
    hired = shown["The share hired by a model that picks likely high earners"]
    assert (hired["Male"] > 1.5 * hired["Female"]).all()
    assert len(shown["Bins by mdl"].splitlines()) == 6


def test_census_offline_says_what_it_left_out(tmp_path):
    shown, account = ran(census, tmp_path)
    assert not shown
    assert re.search(r"Left out parts 1 to 5.*BAYESNETS_DATA(.|\n)*Left out part 6", account)


def test_census_offline_still_bins_a_file_of_your_own(tmp_path):
    (tmp_path / "own.csv").write_text("x,y\n" + "".join(f"{n}.5,{n > 30}\n" for n in range(60)))
    shown, _ = ran(census, tmp_path, str(tmp_path / "own.csv"), "y")
    assert shown["Bins by mdl"] == "x: <=31  >31"


def test_trees(tmp_path, downloaded):
    shown, _ = ran(trees, tmp_path)
    tennis = shown["The tree, with each node's entropy and gains"]
    root = "entropy 0.9403; gains: Outlook 0.2467, Humidity 0.1518, Wind 0.0481, Temperature 0.0292"
    for line in (root, "gains: Humidity 0.9710", "gains: Wind 0.9710", "Overcast: Yes"):
        assert line in tennis
    roots = shown["The roots"]
    assert roots["split"].tolist() == ["Outlook", "Patrons", "legs", "A9"]
    assert roots["gain"].tolist() == approx([0.2467, 0.5409, 1.363, 0.4257], abs=1e-4)
    assert roots.loc["credit", "right with that split alone"] == approx(0.855, abs=5e-4)
    accuracy = shown["Mean accuracy"].loc[["zoo", "credit"]]
    assert (accuracy[["tree", "naive"]].min(axis=1) > accuracy["majority"] + 0.15).all()
    assert isinstance(bn.load(tmp_path / "it" / "zoo_tree.json"), bn.DecisionTree)
    assert re.search(r"zoo_tree: (1[6-9]|20) of 20", shown[f"bayesnets {trees.COMMANDS[-1]}"])


def test_trees_offline_leave_out_only_credit(tmp_path, monkeypatch):
    monkeypatch.setattr(trees, "COMMANDS", ())
    shown, account = ran(trees, tmp_path)
    assert shown["Mean accuracy"].index.tolist() == ["play_tennis", "restaurant", "zoo"]
    assert account.count("Left out the") == account.count("Left out the credit table") == 1


def test_puzzles(tmp_path):
    shown, account = ran(puzzles, tmp_path)
    doors = shown["You pick door 1, and the host opens door 3"]
    assert doors["likelihood"].tolist() == approx([1 / 2, 1, 0])
    assert doors["product"].sum() == approx(1 / 2)
    assert "staying wins 33.33% of the time and switching 66.67%" in account
    usual, rare = shown["A blue square"], shown["The same, if plus were rare"]
    assert usual["likelihood"].tolist() == approx([15 / 49, 9 / 25])
    assert usual["product"].tolist() == approx([0.1786, 0.15], abs=5e-5)
    assert rare["product"].tolist() == approx([0.0255, 0.33], abs=5e-5)
    assert re.findall(r": (\w+) wins\.", account) == ["plus", "minus"]
