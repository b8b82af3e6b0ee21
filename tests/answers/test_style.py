import pickle

import matplotlib
import pytest

import bayesnets as bn
from bayesnets.answers import style
from tests.answers.pictures import AWKWARD, svg_texts


@pytest.fixture
def figure():
    figure = style.new_figure(5, 3)
    places = range(1, len(AWKWARD) + 1)
    figure.subplots().barh(places, places, tick_label=AWKWARD)
    return figure


def test_labels_are_never_mathtext(figure):
    assert set(AWKWARD) <= set(svg_texts(style.svg_text(figure)))


def test_a_log_axis_shows_plain_numbers():
    figure = style.new_figure()
    figure.subplots().semilogx([1, 1000], [0, 1])
    assert {"10", "100", "1,000"} <= set(svg_texts(style.svg_text(figure)))


@pytest.mark.parametrize(("name", "start"), [("a.PNG", b"\x89PNG"), ("a.pdf", b"%PDF")])
def test_saving_follows_the_extension_quietly(figure, tmp_path, caplog, name, start):
    before = dict(matplotlib.rcParams.copy())
    figure.suptitle("\U0001d49c \u2a0c 冬", weight="bold")
    assert style.finished(figure, tmp_path / name) is figure
    assert (tmp_path / name).read_bytes().startswith(start)
    assert dict(matplotlib.rcParams.copy()) == before
    assert not caplog.records


def test_an_unknown_extension_is_refused(figure, tmp_path):
    with pytest.raises(bn.InvalidInput, match=".svg, .png, .pdf"):
        style.finished(figure, tmp_path / "a.txt")
    assert not list(tmp_path.iterdir())


def test_a_failed_save_leaves_the_old_picture(figure, tmp_path):
    (path := tmp_path / "a.svg").write_text("old")
    figure.axes[0].xaxis.set_major_formatter(lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        style.finished(figure, path)
    assert path.read_text() == "old"


def test_a_figure_shows_itself_without_pyplot_and_pickles(figure):
    assert figure.canvas.manager is None
    assert pickle.loads(pickle.dumps(figure))._repr_png_()[0].startswith(b"\x89PNG")


def test_a_huge_figure_gets_fewer_dots():
    assert style.resolution(style.new_figure(10, 2000)) * 2000 <= 30_000


def test_a_notebook_can_crop_the_figure(figure, tmp_path):
    figure.canvas.print_figure(tmp_path / "a.png", bbox_inches="tight")
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
