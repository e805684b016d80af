"""Tables and figures of a comparison."""

import csv
import io
import shutil
import subprocess

import pytest
from PIL import Image

from crosscut import CrosscutError
from crosscut.evaluation.comparison import compare
from crosscut.evaluation.measures import measure_gains
from crosscut.evaluation.reports import figures, tables

AWKWARD = [
    "$x_1$ & 50% #{a}",
    '*"b" [c] ~^\\ <d> | \\input{e}',
    "=café Żółć þ 氷河 🧊",
    "".join(map(chr, range(0xA1, 0xD0))),
]


def compared(found_by_name, names=None):
    """Each ranking finds the given number of relevant targets, and one more for every other query."""
    results = {
        name: [{f"q{n}": measure_gains([1] * (found + n % 2), (1,) * 10) for n in range(12)}]
        for name, found in found_by_name.items()
    }
    return compare(results, "p10", [], names=names)


def test_a_table_has_fixed_decimals_the_best_in_bold_and_marks_that_the_caption_explains():
    text = tables.results_table(compared({"base": 2, "better": 4, "worse": 0, "same": 2}), "markdown")
    cells = {line.split(" | ")[0][2:]: line.split(" | ")[2] for line in text.splitlines()[2:6]}
    assert cells == {
        "base": "0.250 ± 0.033",
        "better": "**0.450** ± 0.033 ▲",
        "worse": "0.050 ± 0.033 ▼",
        "same": "0.250 ± 0.033",
    }
    assert "randomisation test with Holm's correction over 9 tests of P@5, P@10 and nDCG@10" in text


def test_the_correction_covers_every_ranking_and_measure():
    rows = list(csv.DictReader(io.StringIO(tables.results_table(compared({"base": 2, "a": 4, "b": 0}), "csv"))))
    exact = 2 / 2**12
    assert float(rows[1]["randomisation p of P@10"]) == pytest.approx(exact, rel=0.05)
    assert float(rows[1]["Holm p of P@10"]) == pytest.approx(6 * exact, rel=0.05)


def test_queries_appear_under_their_names():
    comparison = compared({"base": 2, "better": 4}, {"q0": "the harbour at night"})
    assert "| the harbour at night | 0.200 | **0.400** |" in tables.query_table(comparison, "markdown")
    assert '"q0",0.2,0.4,"the harbour at night"' in tables.query_table(comparison, "csv")
    assert "the harbour at night" in [label.get_text() for label in figures.gains(comparison).axes[0].get_yticklabels()]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_the_latex_compiles_without_packages_whatever_the_names(tmp_path):
    letters = [*range(0xA1, 0x250), *range(0x2010, 0x2030)]
    every_letter = ["".join(map(chr, letters[start : start + 55])) for start in range(0, len(letters), 55)]
    comparison = compared(
        dict(zip(AWKWARD, (2, 4, 0, 2), strict=True)), {f"q{n}": x for n, x in enumerate(every_letter)}
    )
    body = tables.results_table(comparison, "latex") + tables.query_table(comparison, "latex")
    (tmp_path / "paper.tex").write_text(rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}")
    done = subprocess.run(["pdflatex", "-interaction=nonstopmode", "paper.tex"], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stdout.decode(errors="replace")
    assert "café" in body and r"\textbf{0.450}" in body


def test_figures_show_the_figures_of_the_table():
    comparison = compared({"base": 2, "better": 4})
    assert [bar.get_width() for bar in figures.gains(comparison).axes[0].patches] == pytest.approx([0.2] * 12)
    base, better = (line.get_ydata() for line in figures.precision_by_depth(comparison).axes[0].lines)
    assert (base[0], base[9], better[4]) == pytest.approx((1, 0.25, 0.9))
    line = figures.sweep(comparison, "speech", [3, 1]).axes[0].lines[0]
    assert list(line.get_xdata()) == [1, 3] and list(line.get_ydata()) == pytest.approx([0.45, 0.25])
    bars = figures.rank_histogram([1, 10, 11, 35], [10]).axes[0].patches
    assert [bar.get_height() for bar in bars] == [2, 1, 0, 1, 1, 0, 0, 0]


def test_a_figure_replaces_an_earlier_one_with_the_same_bytes_but_never_a_photograph(tmp_path):
    comparison = compared({AWKWARD[0]: 2, AWKWARD[2]: 4})
    for name, start in (("a.png", b"\x89PNG"), ("a.pdf", b"%PDF")):
        figures.save(figures.precision_by_depth(comparison), tmp_path / name)
        first = (tmp_path / name).read_bytes()
        figures.save(figures.precision_by_depth(comparison), tmp_path / name)
        assert first.startswith(start) and (tmp_path / name).read_bytes() == first
    Image.new("RGB", (8, 8)).save(tmp_path / "photograph.png")
    with pytest.raises(CrosscutError, match="never writes over"):
        figures.save(figures.precision_by_depth(comparison), tmp_path / "photograph.png")


def test_a_ranking_that_is_less_judged_than_another_is_named():
    gains = {"pooled": [1] * 10, "nearly": [1] * 9 + [None], "new": [1] * 5 + [None] * 5}
    notes = compare({name: [{"q": measure_gains(own, (1,))}] for name, own in gains.items()}, "p10", []).notes
    assert len(notes) == 1 and "less is judged of “new”, " in notes[0]
