import io
from html import escape

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pytest

from fuzzycore.model.term import Term
from fuzzycore.model.variable import Variable
from fuzzycore.plots.term_curves import term_curves
from fuzzycore.quoting import printable
from islands.service.runs.folder import RunFolder

matplotlib.use("agg")


@pytest.fixture(autouse=True)
def no_figure_left():
    yield
    plt.close("all")


def test_a_front_is_drawn_with_its_pick(classifier, make_run):
    front = RunFolder(str(make_run(classifier))).front()
    ax = front.plot()
    points = [[row["conditions"], row["expected_accuracy"]] for row in front.rows]
    assert ax.lines[0].get_xydata().tolist() == points
    assert ax.collections[0].get_offsets().tolist() == [points[front.pick]]
    assert front._repr_html_().count("<tr>") == 4 and "expected on new rows" in front._repr_html_()


@pytest.mark.filterwarnings("error", "ignore::fuzzycore.UnusualValuesWarning")
def test_many_objectives_are_drawn_on_parallel_axes(classifier, make_run):
    ax = RunFolder(str(make_run(classifier, ["cofiring", "$^$"]))).front().plot()
    assert [label.get_text() for label in ax.get_xticklabels()][-2:] == ["cofiring", "$^$"]
    ax.figure.savefig(io.BytesIO(), dpi=20)


@pytest.mark.filterwarnings("ignore:Glyph")
def test_a_model_is_drawn_whatever_its_names(regressor, rows):
    figure = regressor.plot(rows)
    figure.savefig(io.BytesIO(), dpi=20)
    names = [printable(variable.name) for variable in regressor.variables if variable.terms]
    assert [ax.get_xlabel() for ax in figure.axes[1:]] == names
    assert figure.axes[1].lines[0].get_xydata()[1:3].tolist() == [[-2, 1], [0.5, 0]]


def test_curved_terms_keep_their_shape():
    (curve,) = term_curves(Variable("x", "x", terms=(Term("near 1", "gaussian", (1.0, 0.5)),)), -1, 3)
    x = np.linspace(-1, 3, 200)
    np.testing.assert_allclose(np.interp(x, *curve.T), np.exp(-2 * (x - 1) ** 2), atol=0.01)


def test_a_notebook_shows_names_as_text(classifier):
    html = classifier._repr_html_()
    assert "<img" not in html and escape(str(classifier.rules[1].conditions[1])).split("\x1b")[0] in html
