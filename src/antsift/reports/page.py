"""Self-contained HTML pages, and the figures in them."""

import base64
import copy
import hashlib
import io
import re
import threading
import warnings
from collections.abc import Sequence
from importlib.resources import files
from itertools import zip_longest
from os.path import commonprefix
from typing import Any

import matplotlib as mpl
import pandas as pd
from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from antsift import __version__
from antsift.reports.options import option

# Okabe and Ito's palette, which readers with colour blindness can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
# Text layout, rcParams and warning filters are not thread-safe.
_DRAWING = threading.Lock()
# Without dates or random ids, the same figure always gives the same bytes.
_METADATA: dict[str, dict[str, None]] = {
    "png": {"Software": None},
    "svg": dict.fromkeys(("Creator", "Date", "Format", "Type")),
    "pdf": dict.fromkeys(("Creator", "Producer", "CreationDate")),
}
# In inches. A phone shows the first at its true size, and 8 pt text in the second at 9 px.
_PHONE_WIDTH, _WIDEST_FOR_PHONE = 3.7, 4.3
# Within an SVG tag: ids that would repeat in a page, fonts, and digits that no screen shows.
_NEEDLESS = re.compile(r'(?<=<g) id="[^"]*"|font-family: [^;"]*;?|(?<=\.\d{3})\d+(?= )')
_MOST_COLUMNS_ON_PHONE, _LETTERS_ON_PHONE = 4, 37
_LONG_CELL = 22


def new_figure(width: float = 7.0, height: float = 3.8) -> Figure:
    """Return an empty figure that pyplot's global state knows nothing of."""
    return Figure(figsize=(width, height), dpi=110, layout="constrained")


def named(figure: Figure, name: str) -> Figure:
    """Give a figure the name under which its `Page` offers it."""
    figure.set_label(name)
    return figure


def new_panel(height: float) -> tuple[Figure, Axes]:
    """Return a figure with one pair of axes, narrow enough for a phone as it is."""
    figure = new_figure(_WIDEST_FOR_PHONE, height)
    axes = figure.add_subplot()
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


def shortened(text: object, longest: int) -> str:
    """Return a user's text on one line of at most `longest` characters."""
    text = " ".join(re.sub(r"[\x00-\x1f]", " ", str(text)).split())
    return text if len(text) <= longest else text[: longest - 1] + "…"


def told_apart(texts: Sequence[object], longest: int) -> list[str]:
    """Shorten texts, keeping the place where one parts from another that begins alike."""
    whole, short, head = [shortened(text, len(str(text))) for text in texts], [], longest // 3
    for text in whole:
        shared = max((len(commonprefix([text, o])) for o in whole if o != text), default=0)  # noqa: RUF071
        if len(text) > longest and shared >= longest - 1:
            text = f"{text[:head]}…{text[min(shared - head, len(text) - longest + head + 1) :]}"
        short.append(shortened(text, longest))
    return short


def plot_text(text: object, longest: int = 32) -> str:
    """Return a user's text for a plot: shortened, and never read as mathematics."""
    return shortened(text, longest).replace("$", r"\$")


def figure_bytes(figure: Figure, file_format: str = "png") -> bytes:
    """Render a figure as "png", "svg" or "pdf"."""
    buffer = io.BytesIO()
    # Publishers refuse the Type 3 fonts that matplotlib embeds by default; 42 is TrueType.
    style = mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": "antsift", "pdf.fonttype": 42})
    with _DRAWING, style, warnings.catch_warnings():
        # A script that the font lacks shows as boxes, except in SVG, which the browser sets.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        # Given a layout engine, savefig would draw everything twice.
        layout = figure.get_layout_engine()
        if layout and figure.axes:
            layout.execute(figure)
        figure.set_layout_engine(None)
        figure.savefig(buffer, format=file_format, metadata=_METADATA[file_format])
        figure.set_layout_engine(layout)
    return buffer.getvalue()


def stacked(figure: Figure) -> Figure:
    """Return a copy as wide as a phone, with the panels in one column and the legend on top."""
    figure = copy.deepcopy(figure)
    for hidden in [axes for axes in figure.axes if not (axes.get_visible() and axes.axison)]:
        if not hidden.has_data():
            hidden.remove()
    panels = {axes: spec for axes in figure.axes if (spec := axes.get_subplotspec())}
    rows = max(spec.get_geometry()[0] for spec in panels.values())
    height = max(figure.get_figheight() / rows, 2.0 if len(panels) > 1 else 0) * len(panels)
    grid = figure.add_gridspec(len(panels))
    for place, axes in enumerate(panels):
        axes.set_subplotspec(grid[place])
        axes.title.set_wrap(True)
        for name, shared, side in (
            ("x", axes.get_shared_x_axes(), "labelbottom"),
            ("y", axes.get_shared_y_axes(), "labelleft"),
        ):
            if len(siblings := shared.get_siblings(axes)) > 1:
                axes.tick_params("both", **{side: True})
                label = max(getattr(each, f"get_{name}label")() for each in siblings)
                getattr(axes, f"{name}axis").label.set_text(label)
        axes.xaxis.label.set_wrap(True)
    for text in figure.texts:
        text.set_wrap(True)
    for legend in figure.legends[:1]:
        labels = [text.get_text() for text in legend.get_texts()]
        across = 2 if max(map(len, labels)) <= 18 else 1
        figure.legends.clear()
        figure.legend(
            [handle for handle in legend.legend_handles if handle],
            labels,
            loc="outside upper center",
            ncols=across,
            frameon=False,
            fontsize=9,
        )
        height += 0.22 * len(labels) / across
    figure.set_size_inches(_PHONE_WIDTH, height)
    if len(figure.axes) > len(panels):
        # A colour bar's place settles only in a second pass of the layout.
        with _DRAWING:
            figure.draw_without_rendering()
    return figure


def _inline_svg(figure: Figure, css_class: str) -> Markup:
    svg = figure_bytes(figure, "svg").decode()
    inner = svg.partition("</defs>")[2]
    inner = re.sub(r"<[^>]*>", lambda tag: _NEEDLESS.sub("", tag[0]), re.sub(r"\s+", " ", inner))
    width, height = figure.get_size_inches() * 72
    return Markup(
        f'<svg class="plot {css_class}" viewBox="0 0 {width:g} {height:g}" width="{width:g}pt">'
        + inner
    )


def embedded(picture: Figure | Markup) -> Markup:
    """Return a figure as part of a page."""
    if isinstance(picture, Markup):
        return picture
    if picture.get_figwidth() <= _WIDEST_FOR_PHONE:
        return _inline_svg(picture, "")
    return _inline_svg(stacked(picture), "narrow") + _inline_svg(picture, "wide")


def _whole_options(text: object) -> Markup:
    """Escape a message, and keep each option in it on one line with its value."""
    flag = r"(?<![\w-])--[a-z][a-z-]*(?: \S+)?"
    return Markup(re.sub(flag, r'<span class="option">\g<0></span>', str(Markup.escape(text))))


def _cell(value: Any, digits: int = 3) -> str:
    if pd.isna(value):
        return "–"
    return f"{value:.{digits}f}" if isinstance(value, float) else str(value)


def _longest_word(cell: str) -> int:
    return max(map(len, Markup(cell.replace("<br>", " ")).striptags().split()), default=0)


def _unbreakable(table: str) -> int:
    """Count the letters that a row needs side by side, if every word stays whole."""
    rows = (re.findall(r"(?s)<t[hd]\b.*?</t[hd]>", row) for row in str(table).split("</tr>"))
    longest = (list(map(_longest_word, reversed(row))) for row in rows)
    return sum(map(max, zip_longest(*longest, fillvalue=0)))


def _labelled_table(content: Markup, name: str | None = None) -> Markup:
    """Wrap a table's escaped head and body; in a wide one, label each cell for a phone's cards."""
    head, end, body = str(content).partition("</thead>")
    labels = [Markup(cell).striptags() for cell in re.findall(r"<th\b.*?</th>", head, re.DOTALL)]
    is_wide = len(labels) > _MOST_COLUMNS_ON_PHONE or _unbreakable(content) > _LETTERS_ON_PHONE

    def label_row(row: re.Match[str]) -> str:
        remaining = iter(labels)

        def label_cell(cell: re.Match[str]) -> str:
            long = " data-long" if len(Markup(cell[0]).striptags()) > _LONG_CELL else ""
            long += " data-wide" * (_longest_word(cell[0]) > _LONG_CELL // 2)
            return f'{cell[1]} data-label="{Markup.escape(next(remaining, ""))}"{long}{cell[2]}'

        return re.sub(r"(<t[dh]\b)(.*?</t[dh]>)", label_cell, row[0], flags=re.DOTALL)

    if is_wide:
        body = re.sub(r"<tr\b.*?</tr>", label_row, body, flags=re.DOTALL)
    # About how many ems the table needs, so that print can shrink it to fit.
    ems = 0.62 * _unbreakable(content) + len(labels)
    attributes = (f' id="{Markup.escape(name)}"' if name else "") + ' class="cards"' * is_wide
    attributes += f' style="--ems: {ems:.0f}"'
    return Markup(f'<div class="scroll"><table{attributes}>{head}{end}{body}</table></div>')


def _with_contents(sections: Markup) -> Markup:
    """Put a list of links to the escaped sections' headings before them."""
    links: list[str] = []

    def link(heading: re.Match[str]) -> str:
        anchor = heading[1] or f"section-{len(links) + 1}"
        links.append(f'<li><a href="#{anchor}">{heading[2]}</a></li>')
        return f'<h2 id="{anchor}">{heading[2]}</h2>'

    body = re.sub(r'<h2(?: id="([^"]*)")?>(.*?)</h2>', link, str(sections))
    return Markup(f'<nav aria-label="Contents"><ul>{"".join(links)}</ul></nav>{body}')


_SORT_SCRIPT = files("antsift.reports").joinpath("templates/sort.js").read_text("utf-8")
_TEMPLATES = Environment(
    loader=ChoiceLoader([PackageLoader("antsift.reports"), PackageLoader("antsift", "studies")]),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {"embedded": embedded, "cell": _cell, "labelled_table": _labelled_table}
_TEMPLATES.filters |= {"options": _whole_options, "with_contents": _with_contents}
_TEMPLATES.globals |= {
    "version": __version__,
    "option": option,
    "sort_script": Markup(_SORT_SCRIPT),
    "sort_script_hash": base64.b64encode(hashlib.sha256(_SORT_SCRIPT.encode()).digest()).decode(),
}


class Page(str):
    """A page's HTML, with the `named` figures in it."""

    figures: dict[str, Figure]


def _figures_in(content: Any) -> dict[str, Figure]:
    if isinstance(content, Figure):
        return {str(content.get_label()): content} if content.get_label() else {}
    parts = content.values() if isinstance(content, dict) else content
    nested = map(_figures_in, parts) if isinstance(content, dict | list) else ()
    return {name: figure for figures in nested for name, figure in figures.items()}


def render_page(template: str, **content: Any) -> Page:
    """Fill a template of `reports/templates`, or a study's own, such as `tuning/page.html`.

    All text in `content` is escaped.
    """
    page = Page(_TEMPLATES.get_template(template).render(**content))
    page.figures = _figures_in(content)
    return page
