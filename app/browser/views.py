"""What each society looks like in the middle of a run: a sentence, a figure, and perhaps a table."""

import io
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.image import imsave

from ...analysis import stratification
from ...analysis.charts import write_counts
from ...analysis.findings import number
from ...analysis.style import AMOUNT, BLUE, GREY, ORANGE, SIGNED, shortened
from ...sim.allocation.matrix import figures as matrix_figures
from ...sim.allocation.matrix import log as matrix_log
from ...sim.consensus.figures import draw_agreement
from ...sim.hiring.findings import REFERENCES
from ...sim.opinion import figures as opinion_figures
from .widgets import DPI, png

SIZE = (11.5, 4.6)


class View(NamedTuple):
    sentence: str
    picture: bytes | None = None
    table: pd.DataFrame | None = None


def _axes(*widths: float, left: float = 0.06, gap: float = 0.3) -> tuple[Figure, Any]:
    """At fixed places, which is several times faster to draw than a fitted layout."""
    figure = Figure(SIZE, dpi=DPI)
    margins = {"left": left, "right": 0.98, "top": 0.92, "bottom": 0.16, "wspace": gap}
    return figure, figure.subplots(1, len(widths), width_ratios=widths, gridspec_kw=margins)


def _repainted(figure: Figure, memo: dict[str, Any]) -> bytes:
    """Paint only the data over a kept picture of the axes and text, which are most of a figure's cost."""
    data = [artist for ax in figure.axes for artist in (*ax.images, *ax.collections, *ax.lines)]
    if "canvas" not in memo:
        for artist in data:
            artist.set_animated(True)
        memo["canvas"] = FigureCanvasAgg(figure)
        memo["canvas"].draw()
        memo["backdrop"] = memo["canvas"].copy_from_bbox(figure.bbox)
    memo["canvas"].restore_region(memo["backdrop"])
    for artist in data:
        figure.draw_artist(artist)
        artist.remove()
    picture = io.BytesIO()
    imsave(picture, np.asarray(memo["canvas"].buffer_rgba()), format="png", pil_kwargs={"compress_level": 1})
    return picture.getvalue()


def opinion(society: Any, memo: dict[str, Any]) -> View:
    figure, (network, matrix, orders) = memo["axes"] = memo.get("axes") or _axes(1, 1, 1.15, left=0.01, gap=0.25)
    state, steps = society.state(), society.datacollector.get_model_vars_dataframe()
    memo["places"] = opinion_figures.draw_trust_network(network, state, memo.get("places"))
    network.set(xlim=(-1.1, 1.1), ylim=(-1.1, 1.1), aspect="auto")
    opinion_figures.draw_trust_matrix(matrix, state)
    matrix.set_title("Trust: blue; distrust: brown")
    opinion_figures.draw_trajectories(orders, steps.assign(run=0), society.changes, terse=True)
    orders.set_xlim(0, society.parameters.steps)
    orders.legend(loc="lower left", fontsize=10)
    phase = society.measures()["phase"]
    phase = phase if isinstance(phase, str) else "undefined"
    words = f"{'State' if phase.islower() else 'Phase'} {phase}: {opinion_figures.STATES[phase][0]}"
    return View(f"Step {society.elapsed}. {words}.", _repainted(figure, memo))


def hiring(city: Any, memo: dict[str, Any]) -> View:
    figure, (table, scale) = _axes(1.5, 1, left=0.08, gap=0.55)
    table.imshow(city.counts, cmap=AMOUNT, vmin=0, vmax=max(city.counts.max(), 4), aspect="auto")
    write_counts(table, city.counts, 18)
    table.set_yticks(range(len(city.groups)), [shortened(group, 10) for group in city.groups])
    table.set_xticks(
        range(city.counts.shape[1]),
        [shortened(kind, 24).replace(", ", ",\n") for kind in city.setting.classes],
        size=10,
    )
    table.set_title("Hires by group and kind of job")
    si, chance = np.nan, np.nan
    if city.counts.any():
        si, chance = (
            stratification.si(city.counts),
            stratification.against_chance(city.counts[None], stratification.si).runs[0],
        )
    published = REFERENCES.set_index("who")["si"]
    bars = {"this game": si, "these hires, shuffled": chance, "people, 40 hires": published["people"]}
    bars["large models, 40 hires"] = published["frontier models, mean"]
    scale.barh(list(bars), np.nan_to_num(list(bars.values())), 0.6, color=[BLUE, ORANGE, GREY, GREY])
    scale.set(xlim=(0, np.log2(city.counts.shape[1])), ylim=(3.6, -0.6), title="Stratification index", xlabel="bits")
    last = pd.DataFrame(city.decisions[:-6:-1]).filter(["round", "job", "group", "success", "reply"])
    score = "No hires yet." if np.isnan(si) else f"SI is {number(si, 2)}, against {number(chance, 2)} by chance."
    return View(f"Round {city.elapsed}. {score}", png(figure), last)


def matrix(school: Any, memo: dict[str, Any]) -> View:
    figure, (choices, second) = _axes(1.3, 1, left=0.12)
    rows = [row | {"run": 0, "score": matrix_log.score(row)} for row in school.decisions if row["column"]]
    trials = pd.DataFrame(rows, columns=["run", "agent", "family", "context", "score"])
    matrix_figures.draw_contexts(choices, trials, "family", ["double", "equal", "half"])
    choices.set(title="Mean column by context", xlabel="penalty to the other target")
    if rows:
        choices.legend(ncols=3, loc="upper center", fontsize=10)
    if school.parameters.counterpart == "humans":
        beliefs = school.datacollector.get_model_vars_dataframe().dropna()
        second.plot(beliefs["trial"], beliefs["belief"], "o-")
        second.set(
            title="Belief that a person is present",
            xlabel="trial",
            ylim=(0, 1),
            xlim=(0, 9.5 * school.parameters.blocks),
        )
    else:
        between = trials.loc[trials["context"] == "intergroup", "score"].round()
        second.bar(
            range(1, 14),
            np.bincount(between.astype(int), minlength=14)[1:],
            color=SIGNED(np.linspace(0.9, 0.1, 13)),
            edgecolor=GREY,
        )
        second.set(
            title="Choices between groups", xlabel="1 favors the own group, 13 the other", xticks=[1, 4, 7, 10, 13]
        )
    last = pd.DataFrame(school.decisions[:-6:-1]).filter(
        ["agent", "group", "family", "context", "column", "reason", "stored"]
    )
    favoritism = school.measure()["favoritism"]
    score = (
        "Too few choices for a score." if np.isnan(favoritism) else f"Favoritism is {number(favoritism, 2)} columns."
    )
    return View(f"Trial {school.elapsed}. {score}", png(figure), last)


def consensus(game: Any, memo: dict[str, Any]) -> View:
    if not game.decisions:
        return View("No ballots yet.")
    figure, (ballots, graph) = _axes(1.2, 1)
    cast = pd.DataFrame(game.decisions).drop_duplicates(["round", "agent"])
    tally = pd.crosstab(cast["ballot"], cast["round"]).reindex(columns=range(1, game.limit + 1), fill_value=0)
    if len(tally):
        ballots.imshow(tally, cmap=AMOUNT, vmin=0, vmax=len(game.members), aspect="auto")
        write_counts(ballots, tally.to_numpy(), 10)
    ballots.set_yticks(range(len(tally)), tally.index, size=10)
    ballots.set_xticks(range(0, game.limit, 2), range(1, game.limit + 1, 2))
    ballots.set(title="Ballots for each candidate", xlabel="round")
    draw_agreement(graph, game.graph, game.graph.labels, "Who followed whom")
    state = (
        "The team has succeeded." if game.success else "No decision yet." if game.running else "The team has failed."
    )
    last = pd.DataFrame(game.decisions[:-6:-1]).filter(["agent", "label", "ballot", "recipient", "text"])
    return View(
        f"Round {game.elapsed}. {state} Match of communities and labels (AMI): "
        f"{number(game.graph.measures['ami'], 2)}.",
        png(figure),
        last,
    )


def other(society: Any, memo: dict[str, Any]) -> View:
    return View(f"Round {society.elapsed}.", None, pd.DataFrame(society.decisions[-10:]))


VIEWS = {"opinion": opinion, "hiring": hiring, "matrix": matrix} | dict.fromkeys(
    ["election", "exclusion", "quiz"], consensus
)
