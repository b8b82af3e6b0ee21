"""The explorer in a browser."""

import itertools
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest

import bayesnets as bn
from experiments.benchmarks.harness import network_file
from tests.app.browser import NASTY, chromium, opened, scrolls_sideways

pytest.importorskip("uvicorn")


@pytest.fixture(scope="module")
def browser():
    with chromium() as found:
        yield found


@pytest.fixture
def explore(browser):
    @contextmanager
    def explore(*arguments, address="", width=1440):
        with (
            bn.explore(*arguments, wait=False, open_browser=False) as server,
            opened(browser, server.url + address, width) as page,
        ):
            page.server = server
            yield settled(page)

    return explore


def settled(page):
    page.wait_for_selector('main[aria-busy="false"]')
    return page


def node(page, name, panel=0):
    return page.locator(".panel").nth(panel).get_by_role("group", name=name, exact=True)


def bar(page, name, state, panel=0):
    return node(page, name, panel).locator(".bar", has=page.get_by_text(state, exact=True))


def values(page, name, panel=0):
    return node(settled(page), name, panel).locator(".value").all_text_contents()


def test_a_click_moves_both_models_and_reload_and_back_work(explore):
    with explore(bn.datasets.titanic(), "Outcome") as page:
        bar(page, "Class", "1st").click()
        bar(page, "Gender", "male", panel=1).click()
        bar(page, "Age", "child").click()
        for _ in range(2):
            assert [values(page, "Outcome", at)[0] for at in (0, 1)] == ["31.8%", "2.9%"]
            assert page.url.endswith("#Class=1st&Gender=male&Age=child")
            summary = page.locator(".summary").nth(1).inner_text()
            assert "5 rows match" in summary and "0% to 37.9%" in summary
            page.reload()
        settled(page).go_back()
        page.get_by_text("180 rows match").first.wait_for()
        bar(page, "Gender", "male").click()
        assert settled(page).url.endswith("#Class=1st")
        bar(page, "Class", "2nd").click(modifiers=["Shift"])
        assert values(page, "Class", 1) == ["53.3%", "46.7%", "0%", "0%"]


def test_the_keyboard_is_enough(explore):
    with explore(bn.datasets.monty_hall()) as page:
        for key in ("/", *"pick", "Enter", "Enter", "ArrowRight", "ArrowUp", "ArrowDown"):
            page.keyboard.press(key)
        for key in ("ArrowDown", "ArrowDown", "Space"):
            page.keyboard.press(key)
        assert values(page, "Car") == ["33.3%", "66.7%", "0%"]
        page.keyboard.type("/car = 2\n")
        assert settled(page).url.endswith("#Pick=1&Opened=3&Car=2")
        before = node(page, "Car").bounding_box()
        page.keyboard.press("Shift+ArrowLeft")
        assert node(page, "Car").bounding_box()["x"] > before["x"]
        page.keyboard.press("-")
        assert node(page, "Car").bounding_box()["width"] < before["width"]
        page.keyboard.press("0")
        assert node(page, "Car").bounding_box() == before


def test_impossible_evidence_is_explained_with_a_way_out(explore):
    with explore(bn.datasets.monty_hall(), address="#Car=2&Pick=1&Opened=1&Goat=3") as page:
        assert "Opened = 1 never occurs together with Pick = 1" in page.inner_text(".notices")
        assert "Goat = 3" in page.inner_text("#trouble")
        assert page.locator(".conflict h3").all_text_contents() == ["Pick", "Opened"]
        page.locator(".notices").get_by_text("Clear Pick").click()
        assert values(page, "Pick") == ["0%", "33.3%", "66.7%"]
        assert not page.inner_text(".notices")


def test_a_drag_pans_and_sets_nothing_and_the_wheel_zooms(explore):
    with explore(bn.datasets.monty_hall()) as page:
        before = bar(page, "Car", "1").bounding_box()
        page.mouse.move(before["x"] + 9, before["y"] + 9)
        page.mouse.down()
        page.mouse.move(before["x"] + 109, before["y"] + 9, steps=4)
        page.mouse.up()
        assert bar(page, "Car", "1").bounding_box()["x"] == pytest.approx(before["x"] + 100, abs=1)
        assert "#" not in page.url
        page.mouse.wheel(0, -100)
        wider = "old => document.querySelector('.bar').getBoundingClientRect().width > old"
        page.locator(".world").evaluate("() => new Promise(requestAnimationFrame)")
        assert page.evaluate(wider, before["width"] + 1)


def test_labels_stay_text_and_survive_the_address(explore):
    states = [NASTY, "50% + #1=冬", ""]
    rows = pd.DataFrame({NASTY: pd.Categorical(states * 2, states), "y": [NASTY, "b"] * 3})
    with explore({NASTY: bn.fit(rows, bn.naive(NASTY))}) as page:
        for at, state in enumerate(states):
            node(page, NASTY).locator(".bar").nth(at).click()
            settled(page).reload()
            assert values(page, NASTY)[at] == "100%"
            assert page.text_content(".chip") == f"{NASTY} = {state}"
        assert page.inner_text("h2") == page.inner_text(".target h3") == NASTY
        assert node(page, NASTY).locator(".label").all_text_contents() == states


def test_any_of_many_states_can_be_chosen(explore):
    states = [f"s{at}" for at in range(500)]
    with explore(bn.Network.from_tables({"x": states}, {}, {"x": np.full(500, 0.002)})) as page:
        assert values(page, "x") == [*["0.2%"] * 7, "98.6%"]
        page.focus("select")
        page.select_option("select", "s444")
        assert settled(page).text_content("[aria-pressed=true]") == "s444100%"


def test_a_stopped_server_is_said_so(explore):
    with explore(bn.datasets.monty_hall()) as page:
        page.server.close()
        bar(page, "Car", "1").click()
        assert "has stopped" in settled(page).inner_text("#trouble")


def test_alarm_is_legible_at_once_and_shows_the_engines_beliefs(explore, tmp_path):
    alarm = bn.load(network_file("alarm", tmp_path))
    with explore(alarm) as page:
        bar(page, "BP", "LOW").click()
        expected = alarm.query("TPR", {"BP": "LOW"})
        assert values(page, "TPR") == [f"{chance:.1%}" for chance in expected]
        boxes = page.eval_on_selector_all(".node", "all => all.map(x => x.getBoundingClientRect())")
        assert bar(page, "BP", "LOW").bounding_box()["height"] >= 13
    assert len(boxes) == 37
    assert all(0 <= x["left"] < x["right"] <= 1440 and x["bottom"] <= 820 for x in boxes)
    for a, b in itertools.combinations(boxes, 2):
        sides = (("left", "right"), ("top", "bottom"))
        assert any(a[high] <= b[low] or b[high] <= a[low] for low, high in sides)


def test_on_andes_a_first_click_comes_closer(explore, tmp_path):
    with explore(bn.load(network_file("andes", tmp_path))) as page:
        bar(page, "GOAL_99", "true").click()
        assert "#" not in page.url
        bar(page, "GOAL_99", "true").click()
        assert values(page, "GOAL_99") == ["0%", "100%"]
        page.locator(".movers button").first.click()
        assert page.evaluate("document.activeElement.closest('.node').ariaLabel") == "GOAL_98"


def test_a_phone_shows_both_answers_without_scrolling(explore):
    with explore(bn.datasets.steak(), "result", width=390) as page:
        assert not scrolls_sideways(page)
        assert page.locator(".target").nth(1).bounding_box()["y"] < 500
        bar(page, "smoke", "yes").click()
        assert "84 rows match" in settled(page).inner_text(".summary")
