"""Charts that any sweep can use: a plane of two parameters, lines along one, and a dot for each condition."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.colors import ListedColormap, to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D
from scipy.ndimage import distance_transform_edt, uniform_filter

from .findings import Record, Section
from .style import AMOUNT, BLUE, GREY, INK, MARKERS, PALE, SIGNED, panels, shortened

MAX_PLANES, MAX_LINES, MAX_DOTS = 6, 8, 60
LEAST_SPAN = 0.2


def numeric_axes(record: Record, at_least: int) -> list[str]:
    """The varied parameters that take `at_least` so many numbers, in the order given."""
    cells = record.conditions
    return [name for name in record.varied if cells[name].dtype.kind in "if" and cells[name].nunique() >= at_least]


def slices(record: Record, axes: Sequence[str]) -> list[tuple[str, pd.DataFrame]]:
    """The conditions, split by everything that varies besides `axes`, with a label for each part."""
    rest, cells = [key for key in record.keys if key not in axes], record.conditions
    parts = [part for _, part in cells.groupby(rest, dropna=False, sort=False)] if rest else [cells]
    return [(record.label(part.index[0], rest), part) for part in parts]


def plane_axes(record: Record) -> list[str]:
    """Two parameters whose crossed values fill a plane worth mapping, or none."""
    axes = numeric_axes(record, 4)[:2]
    crossed = len(axes) == 2 and 2 * len(record.conditions) > record.conditions[axes].nunique().prod()
    return axes if crossed else []


def _edges(centers: pd.Index) -> np.ndarray:
    values = centers.to_numpy(float)
    steps = np.diff(values) if len(values) > 1 else np.ones(1)
    return np.concatenate([values[:1] - steps[0] / 2, (values[:-1] + values[1:]) / 2, values[-1:] + steps[-1] / 2])


def _mesh(ax: Axes, cells: pd.DataFrame, x: str, y: str, values: Any, **colors: Any) -> tuple[Any, pd.DataFrame]:
    """As one image, which draws many times faster than a polygon for each cell."""
    grid = cells[[x, y]].assign(value=values).groupby([y, x])["value"].mean().unstack()
    ax.set(xlabel=x, ylabel=y)
    return ax.pcolorfast(_edges(grid.columns), _edges(grid.index), grid.to_numpy(float), **colors), grid


def value_map(ax: Axes, cells: pd.DataFrame, x: str, y: str, values: pd.Series, limit: float | None = None) -> Any:
    """`values` over the plane, on a scale about 0 if there is a `limit` or any is negative."""
    limit = limit or (float(values.abs().max()) if values.min() < 0 else None)
    low, high = (-limit, limit) if limit else calm((values.min(), values.max()))
    return _mesh(ax, cells, x, y, values, cmap=SIGNED if limit else AMOUNT, vmin=low, vmax=high)[0]


def state_map(
    ax: Axes, cells: pd.DataFrame, x: str, y: str, states: pd.Series, looks: Mapping[str, tuple[str, str]]
) -> list[Patch]:
    """Named regions, each labeled where it is widest. `looks` gives a state's meaning and color; returns the legend."""
    codes = states.map({state: code for code, state in enumerate(looks)}).astype(float)
    colors = ListedColormap([color for _, color in looks.values()])
    _, grid = _mesh(ax, cells, x, y, codes, cmap=colors, vmin=-0.5, vmax=len(looks) - 0.5)
    legend = []
    for code, (state, (meaning, color)) in enumerate(looks.items()):
        if (region := grid.to_numpy(float) == code).any():
            legend.append(Patch(color=color, label=f"{state}: {meaning}"))
            solid = uniform_filter(region.astype(float), np.array(region.shape) // 80 * 2 + 1) > 0.7  # without specks
            depth: Any = distance_transform_edt(np.pad(solid, 1), sampling=1 / np.array(region.shape))
            row, column = np.unravel_index(depth[1:-1, 1:-1].argmax(), region.shape)
            if depth.max() > 0.055 and region.sum() > 2:
                ink = "white" if np.dot(to_rgb(color), [0.3, 0.59, 0.11]) < 0.5 else INK
                size = 20 if len(state) < 5 else 13
                place: Any = grid.columns[column], grid.index[row]
                ax.annotate(state, place, ha="center", va="center", color=ink, size=size, weight="bold")
    return legend


def write_counts(ax: Axes, counts: np.ndarray, size: float) -> None:
    """Print the positive `counts` on their image. As outlines, they draw many times faster than as text."""
    for count in np.unique(counts[counts > 0]):
        digits, (rows, columns) = TextPath((0, 0), f"{count:.0f}", size), np.nonzero(counts == count)
        centered = digits.transformed(Affine2D().translate(*-digits.get_extents().get_points().mean(0)))
        ink = "white" if count > np.nanmax(counts) / 2 else INK
        places = {"offsets": np.column_stack([columns, rows]), "offset_transform": ax.transData}
        marks = PathCollection([centered], [1], facecolors=ink, lw=0, transform=Affine2D(), **places)
        ax.add_collection(marks, autolim=False)


def calm(limits: tuple[float, float], mark: float | None = None) -> tuple[float, float]:
    """Limits that hold the `mark`, and span enough of the values' size that a tiny range does not look like a cliff."""
    low, high = limits
    spare = max(0, LEAST_SPAN * max(abs(low), abs(high)) - (high - low)) / 2
    low, high = low - spare, high + spare
    if mark is None:
        return low, high
    margin = 0.04 * (max(high, mark) - min(low, mark))
    return min(low, mark - margin), max(high + margin, mark + margin)


def _estimates(summary: pd.DataFrame, measure: str) -> pd.DataFrame:
    return summary.loc[summary["measure"] == measure].set_index("condition")


def _errors(rows: pd.DataFrame) -> np.ndarray:
    return np.array([rows["estimate"] - rows["ci_low"], rows["ci_high"] - rows["estimate"]], float).clip(0)


def maps(summary: pd.DataFrame, measures: Sequence[str], cells: pd.DataFrame, x: str, y: str) -> Figure:
    figure, axes = panels(1, len(measures), min(5.5 * len(measures), 12), 3.9)
    for ax, measure in zip(axes, measures, strict=True):
        figure.colorbar(value_map(ax, cells, x, y, _estimates(summary, measure)["estimate"].reindex(cells.index)))
        ax.set_title(measure)
    return figure


def lines(record: Record, summary: pd.DataFrame, measures: Sequence[str], x: str, marks: Mapping[str, float]) -> Figure:
    figure, axes = panels(1, len(measures), min(6.5 * len(measures), 11), 4.2)
    parts = slices(record, [x])
    for ax, measure in zip(axes, measures, strict=True):
        for (label, cells), marker in zip(parts, MARKERS, strict=False):
            rows = _estimates(summary, measure).reindex((cells := cells.sort_values(x)).index)
            ax.errorbar(cells[x], rows["estimate"], _errors(rows), marker=marker, ms=4, lw=1.5, label=shortened(label))
        ax.set(title=measure, xlabel=x, ylim=calm(ax.get_ylim(), marks.get(measure)))
        ax.grid(axis="y", color=PALE)
    if len(parts) > 1:
        figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure


def dots(
    record: Record, summary: pd.DataFrame, measures: Sequence[str], marks: Mapping[str, float] | None = None
) -> Figure:
    """Estimates and intervals, a row for each condition. `marks` puts a line at a measure's reference value."""
    shown = record.conditions.index[:MAX_DOTS]
    figure, axes = panels(1, len(measures), 11, 1.2 + 0.3 * len(shown), sharey=True)
    for ax, measure in zip(axes, measures, strict=True):
        rows = _estimates(summary, measure).reindex(shown)
        if marks and measure in marks:
            ax.axvline(marks[measure], color=GREY, lw=1)
        ax.errorbar(rows["estimate"], range(len(shown)), xerr=_errors(rows), fmt="o", color=BLUE)
        ax.set(title=measure, xlim=calm(ax.get_xlim()), ylim=(len(shown) - 0.5, -0.5))
        ax.grid(axis="y", color=PALE)
    axes[0].set_yticks(range(len(shown)), [shortened(record.name(condition)) for condition in shown])
    return figure


def first_of(shown: int, total: int, file: str = "summary.csv") -> str:
    """A remark for a figure that cannot hold everything."""
    return f" Only the first {shown} of {total:,} are drawn; {file} has all." if total > shown else ""


def sweep(
    record: Record, summary: pd.DataFrame, measures: Sequence[str], marks: Mapping[str, float] | None = None
) -> list[Section]:
    """The `measures` across conditions, drawn as suits the shape of the grid."""
    if len(record.conditions) == 1:
        return []
    if axes := plane_axes(record):
        parts = slices(record, axes)
        text = f"Means over runs in the plane of {' and '.join(axes)}." + first_of(MAX_PLANES, len(parts))
        return [
            Section(
                f"Map: {label}" if label else "Map",
                text,
                partial(maps, summary, measures, cells, *axes),
                name=f"map-{k}",
            )
            for k, (label, cells) in enumerate(parts[:MAX_PLANES], 1)
        ]
    text = f"The means of {', '.join(measures)} in each condition, with 95% intervals where those are defined."
    for x in numeric_axes(record, 3):
        if len(parts := slices(record, [x])) <= MAX_LINES and all(len(cells) > 2 for _, cells in parts):
            return [
                Section(f"Along {x}", text, partial(lines, record, summary, measures, x, marks or {}), name="sweep")
            ]
    text += first_of(MAX_DOTS, len(record.conditions))
    return [Section("Across conditions", text, partial(dots, record, summary, measures, marks), name="sweep")]
