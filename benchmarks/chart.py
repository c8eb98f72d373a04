"""Draw the performance page's chart from its first table: python -m benchmarks.chart"""

import re
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

DOCS = Path(__file__).parents[1] / "docs"
SHOTS = (1, 2, 5, 10)


def field_table() -> dict[str, np.ndarray]:
    """Each set's accuracies, ours in one row and the rival's in the other."""
    section = (DOCS / "performance.md").read_text().split("## Accuracy")[1].split("\n\n|")[1]
    rows = re.findall(r"^\| (\w+)[^|]*\| ([\d./ ]+) \| ([\d./ ]+) \|$", section, re.MULTILINE)
    return {name: np.array([cell.split("/") for cell in cells], float) for name, *cells in rows}


def main() -> None:
    sets = field_table()
    means = sets.pop("Mean")
    figure, (left, right) = plt.subplots(1, 2, figsize=(9, 3.4), layout="constrained")
    for row, name in zip(means, ("subspacenet", "Frozen DINOv2-small"), strict=True):
        left.plot(SHOTS, row, "o-", label=name)
    left.set(xticks=SHOTS, xlabel="Images a class", ylabel="Mean accuracy on the field suite")
    left.legend(frameon=False)
    at_five = {name: scores[:, SHOTS.index(5)] for name, scores in sets.items()}
    leads = sorted((100 * (ours - rival), name) for name, (ours, rival) in at_five.items())
    points, names = zip(*leads, strict=True)
    right.barh(names, points, color=["C0" if lead > 0 else "C1" for lead in points])
    right.set(xlabel="Points ahead at five images a class")
    for axes in left, right:
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(DOCS / "images/accuracy.png", dpi=100)


if __name__ == "__main__":
    main()
