"""Small pieces of the pages. All text goes in as text, never as markup."""

import io
from typing import Any

import pandas as pd
import solara
from matplotlib.figure import Figure

from ...analysis.findings import shown

DPI = 90


def png(figure: Figure) -> bytes:
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=DPI, pil_kwargs={"compress_level": 1})
    return picture.getvalue()


def element(tag: str, *children: Any, kind: str = "", **attributes: Any) -> Any:
    return solara.v.Html(tag=tag, children=list(children), class_=kind, attributes=attributes)


def aside(title: str, text: str) -> None:
    with solara.Sidebar(), solara.Card(title):
        solara.Text(text)


def table(frame: pd.DataFrame | None) -> Any:
    if frame is None or frame.empty:
        return element("div")
    filled = frame.loc[:, frame.ne("").any()]
    rows = [element("tr", *(element("td", shown(cell)) for cell in row)) for row in filled.itertuples(index=False)]
    return element("table", element("tr", *(element("th", str(name)) for name in filled)), *rows, kind="facts")
