"""The explorer's answers and its server, without a browser."""

import asyncio
import http.client
import json
import signal
import subprocess
import sys
from urllib.parse import urlencode, urlsplit

import numpy as np
import pandas as pd
import pytest
from scipy.stats import beta

import bayesnets as bn
from bayesnets.app.cli import main

pytest.importorskip("uvicorn")


def serve(*arguments, **options):
    return bn.explore(*arguments, wait=False, open_browser=False, **options)


def request(url, name="", body=None, **headers):
    parts = urlsplit(url)
    connection = http.client.HTTPConnection(parts.netloc, timeout=20)
    try:
        connection.request("GET" if body is None else "POST", parts.path + name, body, headers)
        response = connection.getresponse()
        return response.status, response.read()
    finally:
        connection.close()


def ask(page, *pairs, **given):
    status, body = request(page.url, "beliefs", urlencode([*pairs, *given.items()]))
    assert status == 200
    return json.loads(body)


def chances(node):
    return [chance for _, chance, _ in node["bars"]]


@pytest.fixture(scope="module")
def titanic():
    with serve(bn.datasets.titanic(), "Outcome") as page:
        yield page


def test_a_table_gives_the_star_and_the_joint_with_intervals_and_rows(titanic):
    star, joint = ask(titanic, Class="1st", Gender="male", Age="child")["panels"]
    assert chances(star["nodes"][0])[0] == pytest.approx(0.318079, abs=1e-6)
    assert chances(joint["nodes"][-1])[0] == pytest.approx(0.029412, abs=1e-6)
    assert joint["nodes"][-1]["intervals"][0] == pytest.approx([0, beta.ppf(0.975, 0.5, 5.5)])
    assert star["rows"] == joint["rows"] == "5"


def test_a_variable_named_twice_is_in_either_state(titanic):
    joint = ask(titanic, ("Class", "1st"), ("Class", "2nd"))["panels"][1]
    assert joint["rows"] == "610"
    assert chances(joint["nodes"][0]) == pytest.approx([325 / 610, 285 / 610, 0, 0], abs=1e-3)


def test_without_rows_the_joint_says_no_data_and_the_star_says_that_it_extrapolates(titanic):
    star, joint = ask(titanic, Class="crew", Age="child")["panels"]
    assert "extrapolates" in star["notices"][0] and None not in chances(star["nodes"][0])
    assert "No data" in joint["notices"][0] and chances(joint["nodes"][-1]) == [None, None]


def test_an_empty_row_of_a_table_is_no_data_too():
    arcs = [("Class", "Outcome"), ("Age", "Outcome")]
    with serve(bn.fit(bn.datasets.titanic(), arcs), "Outcome") as page:
        (panel,) = ask(page, Class="crew", Age="child")["panels"]
    assert "No data" in panel["notices"][0] and chances(panel["nodes"][1]) == [None, None]


def test_evidence_is_respelled_and_what_no_model_has_is_named(titanic):
    found = ask(titanic, gender="MALE", Class="4th", Deck="C")
    assert found["evidence"] == [["Gender", "male"]]
    assert found["unknown"] == ["Class = 4th", "Deck = C"]


def test_evidence_can_be_impossible_in_one_model_only():
    people = bn.datasets.titanic()
    recipes = {"naive": bn.naive("Outcome"), "joint": bn.full_joint("Outcome")}
    with serve({x: bn.fit(people, r, prior=bn.NoPrior()) for x, r in recipes.items()}) as page:
        star, joint = ask(page, Class="crew", Gender="male", Age="child")["panels"]
    assert chances(star["nodes"][0])[0] == pytest.approx(0.710219, abs=1e-6)
    assert joint["notices"] == [
        "Impossible: in this model, Age = child never occurs together with Class = crew."
    ]
    assert (star["conflict"], joint["conflict"]) == ([], [0, 2])


def test_an_undefined_answer_is_not_called_impossible():
    rows = pd.DataFrame({"a": [*"xxy"], "b": [*"pqp"], "c": [*"mnm"]})
    with serve(bn.fit(rows, [("a", "c"), ("b", "c")], prior=bn.NoPrior())) as page:
        (panel,) = ask(page, a="y", b="q")["panels"]
    assert "had no data" in panel["notices"][0] and not panel["conflict"]
    assert chances(panel["nodes"][1]) == [None, None]


def test_numbers_find_their_bins_and_a_blank_is_a_state_of_the_joint_alone():
    rows = pd.DataFrame({"age": [*np.arange(40) + 0.5, *[None] * 4], "y": [0, 1] * 22})
    with serve(rows, "y", bins={"age": [18]}) as page:
        assert ask(page, age="30")["evidence"] == [["age", ">18"]]
        star, joint = ask(page, age="(blank)")["panels"]
    assert (star["rows"], joint["rows"]) == ("44", "4")
    assert star["notices"] == ["This model takes a blank age as not known."]


def test_each_model_puts_a_number_in_its_own_bin():
    rows = pd.DataFrame({"age": np.arange(40) + 0.5, "y": [0, 1] * 20})
    nets = {cut: bn.fit(rows, bn.naive("y"), bins={"age": [cut]}) for cut in (10, 30)}
    with serve(nets) as page:
        assert [x["nodes"][1]["chosen"] for x in ask(page, age="20")["panels"]] == [[1], [0]]
        assert "has no age = >10" in ask(page, age=">10")["panels"][1]["notices"][0]


def test_labels_that_print_alike_stay_apart():
    net = bn.Network.from_tables({"x": [1, "1"]}, {}, {"x": [0.5, 0.5]})
    with serve(net) as page:
        assert [ask(page, x=x)["panels"][0]["nodes"][0]["chosen"] for x in ("1", "1 (2)")] == [
            [0],
            [1],
        ]


def test_a_long_list_of_states_shows_the_likeliest_the_chosen_and_the_rest():
    table = np.arange(1, 1001) / 500_500
    with serve(bn.Network.from_tables({"x": range(1000)}, {}, {"x": table})) as page:
        bars = ask(page)["panels"][0]["nodes"][0]["bars"]
        assert ask(page, x="3")["panels"][0]["nodes"][0]["bars"][0][:2] == [3, 1]
    assert [code for code, _, _ in bars] == [*range(993, 1000), None]
    assert bars[-1][1] == pytest.approx(table[:993].sum())


def test_past_the_memory_limit_the_cheap_bars_still_show():
    roots = [f"r{at}" for at in range(18)]
    pairs = {a + b: [a, b] for a in roots for b in roots if a < b}
    tables = dict.fromkeys(roots, (0.3, 0.7)) | dict.fromkeys(pairs, np.full((2, 2, 2), 0.5))
    net = bn.Network.from_tables(dict.fromkeys(tables, ("n", "y")), pairs, tables)
    with pytest.raises(bn.TooLarge):
        net.marginals(max_memory=1e6)
    with serve(net, max_memory=1e6) as page:
        assert chances(ask(page)["panels"][0]["nodes"][0]) == pytest.approx([0.3, 0.7])
        (panel,) = ask(page, *((name, "y") for name in pairs))["panels"]
    assert "1 MB" in panel["notices"][0] and chances(panel["nodes"][0]) == [None, None]


def test_only_its_own_page_is_answered(titanic):
    home = urlsplit(titanic.url).netloc
    assert home.startswith("127.0.0.1:")
    assert request(titanic.url, "board", Origin=f"http://{home}")[0] == 200
    assert request(titanic.url, "board", Host="localhost:9")[0] == 200  # through a tunnel
    for headers in (
        {"Host": "example.test"},
        {"Origin": "http://example.test"},
        {"Origin": "null"},
    ):
        assert request(titanic.url, "board", **headers)[0] == 403
        assert request(titanic.url, "beliefs", "", **headers)[0] == 403
    assert request(f"http://{home}/", "board")[0] == 403


def test_requests_name_no_files_and_are_bounded(titanic):
    assert request(titanic.url, "explorer.js")[0] == 200
    assert request(titanic.url, "../server.py")[0] == 404
    assert request(titanic.url, "beliefs", "x" * 256_001)[0] == 413
    assert request(titanic.url, "beliefs", "a=b&" * 4_000)[0] == 413
    assert request(titanic.url, "beliefs", b"\xff=%ff&&=")[0] == 200


def test_in_an_event_loop_it_returns_at_once_and_closing_frees_the_port():
    async def notebook():
        return bn.explore(bn.datasets.monty_hall())

    with asyncio.run(notebook()) as page:
        port = urlsplit(page.url).port
        assert page.url in page._repr_html_() and request(page.url)[0] == 200
        with pytest.raises(bn.InvalidInput, match=f"port {port}"):
            serve(bn.datasets.monty_hall(), port=port)
    serve(bn.datasets.monty_hall(), port=port).close()
    assert repr(page) == "<Explorer, closed>"


def test_the_command_serves_until_ctrl_c_and_exits_cleanly():
    program = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler);"
        "from bayesnets.app.cli import main; main()"
    )
    command = [sys.executable, "-c", program, "explore", "monty_hall", "--no-browser"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            url = next(line for line in process.stderr if "http" in line).split()[2]
            assert json.loads(request(url, "board")[1])[0]["title"] == "monty_hall"
            process.send_signal(signal.SIGINT)
            assert (process.wait(20), process.stderr.read()) == (0, "")
        finally:
            process.kill()


def test_mistakes_say_what_to_do(monkeypatch):
    monty = bn.datasets.monty_hall()
    with pytest.raises(bn.InvalidInput, match="bn.fit or bn.load"):
        serve([monty])
    with pytest.raises(bn.InvalidInput, match="already fitted"):
        serve(monty, features=["Car"])
    with pytest.raises(bn.UnknownLabel, match="Goat"):
        serve(monty, "Goat")
    with pytest.raises(SystemExit, match="one table"):
        main(["explore", "titanic", "monty_hall"])
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    with pytest.raises(bn.InvalidInput, match=r"bayesnets\[explore\]"):
        serve(monty)
