"""One look for every figure: the Okabe-Ito colors, which color-blind readers can tell apart, and large plain type."""

from contextlib import AbstractContextManager
from typing import Any

import matplotlib as mpl
from cycler import cycler
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

BLUE, ORANGE, GREEN, VERMILION, PURPLE, SKY, YELLOW = SERIES = (
    "#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#F0E442",
)  # fmt: skip
INK, GREY, PALE = "#1F2933", "#7B8794", "#E4E7EB"
MARKERS = "osD^vP*X"
SIGNED = LinearSegmentedColormap.from_list("signed", ["#8A3A00", VERMILION, "#F7F7F7", BLUE, "#003F66"])
AMOUNT = LinearSegmentedColormap.from_list("amount", ["#F7F7F7", SKY, BLUE, "#003F66"])
SIGNED, AMOUNT = SIGNED.with_extremes(bad=GREY), AMOUNT.with_extremes(bad=GREY)

WIDE_FONTS = ("Noto Sans CJK JP", "Arial Unicode MS", "Microsoft YaHei", "Malgun Gothic", "Nirmala UI")
"""For names in scripts that the main font lacks."""
SETTINGS: Any = {
    "axes.prop_cycle": cycler(color=[*SERIES[:6], INK, GREY]),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.axisbelow": True,
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.titlelocation": "left",
    "axes.titlesize": 12,
    "axes.titleweight": "bold",
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
    "font.size": 11,
    "legend.frameon": False,
    "lines.linewidth": 2,
    "pdf.fonttype": 42,
    "savefig.dpi": 130,
    "svg.hashsalt": "intergroup",
    "text.color": INK,
    "text.parse_math": False,  # a label from a user or a model stays text
    "xtick.color": INK,
    "ytick.color": INK,
}


def settings() -> Any:
    installed = [name for name in WIDE_FONTS if name in fontManager.get_font_names()]
    return SETTINGS | {"font.family": ["DejaVu Sans", *installed, "sans-serif"]}


def styled() -> AbstractContextManager[Any]:
    """Figures are drawn and saved inside this."""
    return mpl.rc_context(settings())


def panels(rows: int, columns: int, width: float, height: float, **shared: Any) -> tuple[Figure, Any]:
    """A figure that no window or global state knows of, and its axes as a flat array."""
    figure = Figure((width, height), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **shared).ravel()


def shortened(label: str, length: int = 60) -> str:
    return label if len(label) <= length else f"{label[: length // 2 - 1]}…{label[-length // 2 :]}"
