"""Latency and bandwidth curves."""

from pathlib import Path

import matplotlib.pyplot as plt
from matplotlib.ticker import NullFormatter, StrMethodFormatter

from figures import Figures, size_name
from peers import OURS

LONGEST_FOR_LATENCY = 16 << 10
SHORTEST_FOR_BANDWIDTH = 1 << 10


def draw(figures: Figures, benchmark: str, path: Path) -> None:
    rows = {size: row for (name, size), row in figures.items() if name == benchmark}
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "oxmpi"})
    figure, (latency, bandwidth) = plt.subplots(1, 2, figsize=(10, 3.6), layout="constrained")
    short = [size for size in rows if size <= LONGEST_FOR_LATENCY]
    long = [size for size in rows if size >= SHORTEST_FOR_BANDWIDTH]
    for name in next(iter(rows.values())):
        style = {"label": name, "marker": ".", "linewidth": 2.5 if name == OURS else 1}
        latency.plot(short, [rows[size][name] for size in short], **style)
        bandwidth.plot(long, [size / rows[size][name] / 1000 for size in long], **style)
    for axes, sizes, title in (
        (latency, short, "Latency, µs"),
        (bandwidth, long, "Bandwidth, GB/s"),
    ):
        axes.set_xscale("log", base=2)
        axes.set_xticks(sizes[::2], map(size_name, sizes[::2]), fontsize="small")
        axes.set_title(title)
        axes.grid(alpha=0.3)
    latency.set_yscale("log", base=2)
    latency.yaxis.set(major_formatter=StrMethodFormatter("{x:g}"), minor_formatter=NullFormatter())
    bandwidth.set_ylim(bottom=0)
    latency.legend()
    figure.savefig(path, metadata={"Date": None})
