"""Draws docs/quality.svg from the table in docs/benchmarks.md, so that the two cannot disagree."""

import re
from pathlib import Path

import matplotlib.pyplot as plt

DOCS = Path(__file__).parents[2] / "docs"
#: Each ranking's column in the table, and its colour.
BARS = {
    "Cofio": (2, "#1f6feb"),
    "RRF": (6, "#6e7781"),
    "BM25": (4, "#9da5ae"),
    "Dense": (5, "#ccc"),
}


def main():
    page = (DOCS / "benchmarks.md").read_text()
    lines = re.findall(r"^\| ((?:LoCoMo|LongMemEval|PrefEval), .*) \|$", page, re.MULTILINE)
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "cofio"})
    figure, panels = plt.subplots(1, len(lines), figsize=(9, 2.2), sharey=True, layout="tight")
    for panel, line in zip(panels, lines, strict=True):
        cells = line.split(" | ")
        values = [float(cells[column]) for column, _ in BARS.values()]
        bars = panel.barh(list(BARS), values, color=[colour for _, colour in BARS.values()])
        panel.bar_label(bars, fmt="%.1f", padding=3)
        panel.set_title(f"{cells[0]} (%)", fontsize=9, loc="left")
        panel.set(xlim=(0, 115), xticks=[], frame_on=False)
        panel.tick_params(length=0)
    panels[0].invert_yaxis()
    figure.savefig(DOCS / "quality.svg", metadata={"Date": None, "Creator": None})
    return figure


if __name__ == "__main__":
    main()
