"""The report: what it says, and what it keeps to itself."""

import html
import re

import numpy as np
import pandas as pd
import pytest

import bayesnets as bn
from bayesnets.app.cli import main
from tests.app.browser import NASTY, chromium, opened, scrolls_sideways


@pytest.fixture(scope="module")
def browser():
    with chromium() as found:
        yield found


@pytest.fixture(scope="module")
def titanic(tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "titanic.html"
    return bn.report(bn.datasets.titanic(), "Outcome", path, state="death"), path


@pytest.fixture(autouse=True)
def _few_draws(monkeypatch):
    monkeypatch.setattr("bayesnets.app.report.contest._BUDGET", 60_000)


def section(made, name):
    markup = re.search(f'<section[^>]* id="{name}">(.*?)</section>', made.html, re.DOTALL)[1]
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", markup)).split())


def noise(rows, *names):
    random = np.random.default_rng(0)
    return pd.DataFrame({name: random.choice(["p", "q"], rows) for name in names})


def test_titanic_has_the_published_tables_and_disagreements(titanic):
    made, path = titanic
    tables = section(made, "tables")
    assert path.read_text(encoding="utf-8") == made.html
    assert "Pr(Outcome = death | Class, Gender, Age)" in tables
    assert re.search(r"0\.528 \S* ?\(\S+ \S+ n = 175", tables)
    assert re.search(r"0\.674 \S* ?\(\S+ \S+ n = 175", tables)
    assert "no data" in tables and "The decisions differ in 3 cells" in tables


def test_the_verdict_quotes_the_scores_of_evaluate(titanic):
    scores = bn.evaluate(bn.learned("Outcome"), bn.datasets.titanic()).scores["accuracy"]
    verdict = titanic[0].verdict
    assert verdict.startswith("Use the learned graph") and "naive model would lead" in verdict
    assert f"{scores['learned']:.1%} of the time, against {1490 / 2201:.1%}" in verdict


def test_noise_gets_no_model_and_no_column_that_matters():
    made = bn.report(noise(300, "a", "b", "y"), "y")
    assert made.verdict.startswith("No model predicts y") and "use this" not in made.html
    assert "a †" in section(made, "columns") and "b †" in section(made, "columns")


def test_the_naive_model_is_not_advised_where_only_a_pair_tells():
    rows = noise(300, "a", "b")
    verdict = bn.report(rows.assign(y=rows.a == rows.b), "y").verdict
    assert verdict.startswith("Use the") and "100.0%" in verdict
    assert not verdict.startswith("Use the naive")


def test_better_probabilities_are_not_sold_as_better_decisions():
    rows = pd.DataFrame({"a": [*"ppqq"], "y": [0, 1, 0, 1], "n": [990, 10, 700, 300]})
    made = bn.report(rows, "y", weights="n")
    assert "no clear gain in accuracy" in made.verdict
    assert "2,000 rows went into" in section(made, "read")


def test_nothing_that_names_a_person_reaches_the_page():
    rows = noise(200, "a", "y", "sex").assign(name=[f"Zed{at}" for at in range(200)])
    rows["job"] = np.where(rows.y == "p", "baker", "smith")
    rows.loc[:3, "job"] = "Zedmayor"
    rows.loc[4, ["y", "sex"]] = "Zedill", "Zedsex"
    rows["town"] = pd.Categorical(rows.a, ["p", "q", "Zedgone"])
    rows["children"] = [*[0, 1] * 99, 7654321, 0]
    rows.index = rows.name
    for features in (None, ["job", "name"]):
        made = bn.report(rows, "y", features=features, protected="sex")
        assert "Zed" not in made.html and "7654321" not in made.html
        assert "baker smith and 1 rare value, not named" in section(made, "read")
    assert "Zedmayor" in bn.report(rows, "y", features=["job"], min_rows=1).html


def test_small_cells_are_hidden_with_one_more_that_the_total_would_betray(titanic):
    tables = section(titanic[0], "tables")
    assert min(int(n) for n in re.findall(r"n = (\d+)", tables) if n != "0") == 11
    assert tables.count("1st hidden") == 6


def test_a_hidden_cell_is_not_among_the_disagreements():
    rows = pd.DataFrame({"a": [*"ppqq"] * 2, "b": [*"pqpq"] * 2, "y": [0] * 4 + [1] * 4})
    rows["n"] = [5, 40, 40, 0, 45, 40, 40, 3]
    rows.loc[[1, 2], "n"] = 90
    shown, hidden = (bn.report(rows, "y", weights="n", min_rows=least) for least in (1, 5))
    assert "decisions differ in" in section(shown, "tables")
    assert "decisions differ in" not in section(hidden, "tables")


def test_what_was_read_and_the_columns_picked_from_a_wide_table():
    rows = noise(400, *(f"c{at}" for at in range(30)))
    rows["y"] = np.where((rows.c7 == "p") & (rows.c21 == "p"), "yes", "no")
    rows["age"], rows["id"] = np.arange(400) % 70 + 0.5, range(400)
    rows.loc[:8, "y"] = None
    made = bn.report(rows, "y", bins={"age": [18]})
    assert re.search(r"Pr\(y = yes \| c(7, c21|21, c7), \w+\)", section(made, "tables"))
    assert "leaves out 20 columns" in section(made, "models")
    for words in (
        "391 rows went",
        "9 rows in which y is blank",
        "2 bins: <=18 >18",
        "numbers): id",
    ):
        assert words in section(made, "read")


def test_a_tiny_table_still_gets_a_report():
    rows = pd.DataFrame({"a": ["p", "q", None, "p"], "y": [0, 1, 1, 0]})
    made = bn.report(rows, "y")
    assert made.verdict.startswith("No model") and "no tables" in section(made, "tables")


def test_a_target_that_is_a_measurement_needs_bins():
    rows = noise(60, "a").assign(price=np.arange(60) / 7)
    with pytest.raises(bn.InvalidInput, match="bins="):
        bn.report(rows, "price")
    assert "Pr(price = >4 | a)" in section(
        bn.report(rows, "price", bins={"price": [4]}, state=">4"), "tables"
    )


def test_the_command_writes_the_file_and_prints_the_verdict(tmp_path, capsys):
    rows = noise(200, "a", "y")
    rows.assign(sex=rows.a.map({"p": "f", "q": "m"})).to_csv(tmp_path / "in.csv", index=False)
    paths = [str(tmp_path / "in.csv"), "-o", str(tmp_path / "out.html")]
    main(["report", *paths, "--target", "y", "--protected", "sex"])
    page = (tmp_path / "out.html").read_text(encoding="utf-8")
    assert capsys.readouterr().out.strip() in html.unescape(page)
    assert "What the other columns reveal about sex" in page and str(tmp_path) not in page


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"path": "people.csv"}, r"\.html"),
        ({"state": "drowned"}, "'death', 'survival'"),
        ({"protected": "Race"}, "not a column"),
        ({"min_rows": 0}, "whole number"),
        ({"features": []}, "no column to predict"),
    ],
)
def test_mistakes_say_what_to_do(options, words):
    with pytest.raises(bn.BayesNetsError, match=words):
        bn.report(bn.datasets.titanic(), "Outcome", **options)


@pytest.mark.parametrize("width", [1280, 390])
def test_it_opens_offline_and_fits_the_screen(browser, titanic, width):
    with opened(browser, titanic[1].as_uri(), width) as page:
        assert page.inner_text("#verdict") == titanic[0].verdict
        assert page.locator("#models svg").count() == 3 and page.locator("#curve svg").is_visible()
        assert not scrolls_sideways(page)


def test_labels_stay_text_everywhere(browser, tmp_path):
    rows = noise(200, "a", "b").replace("p", NASTY)
    rows = rows.assign(y=rows.a).set_axis([NASTY, f"{NASTY} 2", f"{NASTY} 3"], axis=1)
    bn.report(rows, f"{NASTY} 3", tmp_path / "r.html", protected=NASTY, title=NASTY)
    with opened(browser, (tmp_path / "r.html").as_uri()) as page:
        assert page.title() == NASTY and not page.locator("b").count()
        for part in ("#verdict", "#models svg", "#curve svg", "#tables", "#audit", "#read"):
            assert NASTY in page.text_content(part)
