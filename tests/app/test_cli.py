import io
import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import bayesnets as bn
from bayesnets.app.cli import COMMANDS, main

QUESTION = "--event Outcome=death --rows Class --columns Gender,Age"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    bn.datasets.titanic().to_csv("people.csv", index=False)

    def printed(command):
        main(command.split())
        return capsys.readouterr().out

    return printed


def test_help_describes_each_command_and_each_has_its_own(run, monkeypatch):
    monkeypatch.setenv("COLUMNS", "100")
    listing = run("--help")
    for name, (_, summary) in COMMANDS.items():
        assert summary in listing
        assert f"bayesnets {name}" in run(f"{name} --help")


@pytest.mark.parametrize("source", ["titanic", "people.csv"])
def test_compare_gives_the_published_values(run, source):
    cells = pd.read_csv(io.StringIO(run(f"compare {source} {QUESTION} --format csv")))
    girls = cells.query("Class == '1st' and Gender == 'female' and Age == 'child'")
    assert girls["model"].tolist() == ["empirical", "naive"]
    assert girls["probability"].tolist() == pytest.approx([0.119048, 0.044317], abs=1e-6)
    assert girls["support"].tolist() == [1, 1]


def test_json_is_strict_where_a_cell_is_undefined(run):
    text = run(f"table titanic {QUESTION} --prior none --format json")
    cells = json.loads(text, parse_constant=pytest.fail)
    assert [x["probability"] for x in cells if x["fallback"]] == [None, None]


def test_saved_networks_answer_as_those_fitted_on_the_spot(run):
    for structure in ("joint", "naive"):
        run(f"fit people.csv --target outcome --structure {structure} -o {structure}.json")
    saved, fresh = (
        pd.read_csv(io.StringIO(run(f"compare {source} {QUESTION} --format csv")))
        for source in ("joint.json naive.json", "people.csv")
    )
    assert saved["probability"].tolist() == pytest.approx(fresh["probability"].tolist())


def test_a_name_given_twice_means_either_state(run):
    text = run(
        "query titanic Outcome --given Class=1st --given Class=2nd --prior none --format json"
    )
    assert json.loads(text)[0] == {"Outcome": "death", "probability": pytest.approx(289 / 610)}


@pytest.mark.parametrize("ending", [".bif", ".xml", ".xdsl", ".net.gz", ".hugin"])
def test_a_converted_network_can_be_asked(run, ending):
    run(f"convert monty_hall game{ending}")
    answer = json.loads(run(f"query game{ending} Car --given Pick=1,Opened=3 --format json"))
    assert [x["probability"] for x in answer] == pytest.approx([1 / 3, 2 / 3, 0])


def test_split_shares_out_every_row_the_same_way_for_a_seed(run):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        run(f"split people.csv --train {name}1.csv --test {name}2.csv --seed {seed}")
    assert Path("a2.csv").read_text() == Path("b2.csv").read_text() != Path("c2.csv").read_text()
    both = pd.concat(map(pd.read_csv, ["a1.csv", "a2.csv"]))
    assert both.value_counts().to_dict() == pd.read_csv("people.csv").value_counts().to_dict()


def test_learn_obeys_constraints_and_saves_the_fitted_network(run):
    arcs = run("learn titanic --required Age->Gender --max-parents 1 -o net.json --format csv")
    graph = bn.load("net.json").graph
    assert {tuple(line.split(",")[:2]) for line in arcs.split()[1:]} == set(graph.edges)
    assert ("Age", "Gender") in graph.edges and max(dict(graph.in_degree).values()) == 1


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("table titanic --event Outcome=dead --rows Class", "Did you mean 'death'"),
        ("table titanic --event Outcome --rows Class", "NAME=VALUE"),
        ("table titanic --event Outcome=death --rows Clas", "Did you mean 'Class'"),
        ("query absent.csv Outcome", "There is no file 'absent.csv'"),
        ("query monty_hall Car --given Pick=1,Opened=1", "probability zero"),
        ("query monty_hall Car --prior none", "fitted already"),
        ("fit titanic -o m.json", "needs --target"),
        ("fit titanic --arcs Age->Class,Class->Age -o m.json", "cycle"),
        ("fit titanic --target Outcome --prior bdeu:x -o m.json", "like bdeu:10"),
        ("fit titanic --target Outcome -o absent/m.json", "Cannot write"),
        ("split people.csv --train people.csv --test b.csv", "three different files"),
        ("evaluate titanic --target Outcome --folds 1", "--folds must be a whole number"),
    ],
)
def test_a_mistake_gives_one_line_and_writes_nothing(run, command, message):
    with pytest.raises(SystemExit, match=f"^error: .*{message}.*$"):
        run(command)
    assert [path.name for path in Path().iterdir()] == ["people.csv"]


def test_the_process_reads_standard_input_and_keeps_notes_apart():
    words = "-m bayesnets query - y --given x=a --prior none --format csv"
    done = subprocess.run(
        [sys.executable, *words.split()],
        input="Title\n\nx;y\na;no\na;yes\na;YES\na;yes\nb;no\n",
        capture_output=True,
        text=True,
        check=True,
    )
    assert done.stdout.split() == ["y,probability", "no,0.25", "yes,0.75"]
    assert "note: Merged 'YES' into 'yes'" in done.stderr
