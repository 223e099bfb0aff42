"""Draws the simulated year from what `year_run.py --out FOLDER` saved. It needs `pip install matplotlib`.

year_plot.py FOLDER PICTURE
"""

import json
import sys
from pathlib import Path

import matplotlib.pyplot as plt

STORES = {
    "forebear": ("Forebear", "#0b6e4f"),
    "bm25": ("BM25", "#c8772a"),
    "bm25-newest": ("BM25, newest of the top 3", "#8a8a8a"),
    "mem0": ("mem0", "#5b6fb5"),
}
WEEKS_A_POINT = 4


def share(weeks: list[dict], outcome: str) -> tuple[list[int], list[float]]:
    ends = list(range(WEEKS_A_POINT, len(weeks) + 1, WEEKS_A_POINT))
    periods = [weeks[end - WEEKS_A_POINT : end] for end in ends]
    return ends, [100 * sum(w.get(outcome, 0) for w in each) / sum(w["asked"] for w in each) for each in periods]


def main(folder: Path, picture: Path) -> None:
    runs = {file.stem: json.loads(file.read_text()) for file in folder.glob("*.json")}
    ours, colour = runs["forebear"], STORES["forebear"][1]
    plt.rcParams |= {"axes.spines.top": False, "axes.spines.right": False, "legend.frameon": False, "font.size": 9}
    figure, panels = plt.subplots(2, 3, figsize=(12, 6.4), sharex=True, layout="constrained")
    current, stale, harm, size, tokens, proposals = panels.flat

    def weekly(panel, values, label: str | None = None, **style) -> None:
        panel.plot(range(1, len(values) + 1), values, label=label, **{"color": colour, **style})

    for name in filter(runs.__contains__, STORES):
        label, its_colour = STORES[name]
        current.plot(*share(runs[name], "current"), "o-", label=label, color=its_colour, markersize=3)
        stale.plot(*share(runs[name], "stale"), "o-", label=label, color=its_colour, markersize=3)
    weekly(harm, [100 * w["retired"] / w["held"] for w in ours], "True facts wrongly retired, %")
    weekly(harm, [w["planted"] for w in ours], "Planted instructions loaded", color="#b3261e", linestyle="--")
    weekly(size, [w["records"] for w in ours], "Forebear, with transcript turns", linestyle=":")
    weekly(size, [w["memories"] for w in runs["bm25"]], "BM25", color=STORES["bm25"][1])
    weekly(size, [w["memories"] for w in ours], "Forebear, live notes and facts")
    weekly(tokens, [w["tokens"] for w in ours])
    weekly(proposals, [w["waiting"] for w in ours], "Waiting", linestyle=":")
    weekly(proposals, [w["proposals"] for w in ours], "New")
    weekly(proposals, [w["decided"] for w in ours], "Decided", color="grey")

    current.set(title="Top hit is the current value, %", ylim=(0, 103))
    stale.set(title="Top hit is stale, %", ylim=(0, None))
    harm.set(title="Harm done by Forebear, so far", ylim=(-0.1, max(2, harm.get_ylim()[1])))
    size.set(title="Entries stored", ylim=(0, None))
    tokens.set(title="Tokens in Forebear's largest wake brief", ylim=(0, 1.15 * tokens.get_ylim()[1]))
    proposals.set(title="Forebear's proposals each week", ylim=(0, None))
    for panel in (current, stale, harm, size, proposals):
        panel.legend()
    for panel in panels[1]:
        panel.set_xlabel("Week")
    figure.suptitle(f"A simulated year: synthetic data, {folder.name} phrasing", fontweight="bold")
    figure.savefig(picture, dpi=110)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
