"""Blocks as HTML and as Markdown, with every label escaped."""

import re
from collections.abc import Iterable
from html import escape

from bayesnets.answers.grid import Block, Cell, Sheet, laid_out
from bayesnets.core.labels import printable

# Colours are see-through, so that the tables suit light and dark pages alike.
CSS = """
.bn{font-variant-numeric:tabular-nums;line-height:1.35}
.bn p{margin:.7em 0;max-width:46em}
.bn .bn-title{font-weight:600;margin:1.2em 0 .4em}
.bn .bn-note{font-size:.85em;opacity:.75;margin:.35em 0}
.bn .bn-scroll{overflow-x:auto;margin-bottom:.6em}
.bn .bn-scroll table{border-collapse:collapse;border:0;margin:0;table-layout:auto;width:auto}
.bn .bn-scroll table tr{background:none}
.bn .bn-scroll table :is(th,td){padding:.35em .8em;white-space:pre;border:0;vertical-align:middle}
.bn .bn-scroll table th{font-weight:600;text-align:left}
.bn .bn-scroll table :is(tbody tr,.bn-group){border-bottom:1px solid #8884}
.bn .bn-scroll table thead{border-bottom:1.5px solid #888a}
.bn .bn-scroll table .bn-group{border-inline:1px solid #8884}
.bn .bn-scroll table .bn-name{font-weight:400;font-size:.85em;opacity:.7}
.bn .bn-scroll table .bn-left{text-align:left}
.bn .bn-scroll table .bn-center{text-align:center}
.bn .bn-scroll table .bn-right{text-align:right}
.bn .bn-scroll table .bn-marked{background:#0072b218}
.bn-compared .bn .bn-scroll table .bn-marked{box-shadow:inset 0 0 0 2px #d55e00}
.bn .bn-muted{font-style:italic;opacity:.65}
.bn .bn-mark{color:#0072b2;font-weight:700;margin-left:.3em}
.bn-compared .bn .bn-mark{color:#d55e00}
.bn small{display:block;font-size:.8em;opacity:.8}
""".replace("\n", "")
_NO_MATH = "tex2jax_ignore mathjax_ignore"  # or a notebook would typeset $x$
_MARKDOWN = re.compile(r"[\\`*_\[\]<>|~&$@]|^[#+=-]|(?<=^\d)[.)](?= )|:(?=\w+:|//)")


def as_html(blocks: Iterable[Block], *, whole: bool = False, styled: bool = True) -> str:
    """An HTML fragment. A page with many can include `CSS` once, and pass `styled=False`."""
    parts = [f"<style>{CSS}</style>"] if styled else []
    for block in blocks:
        if isinstance(block, str):
            parts.append(f"<p>{escape(printable(block))}</p>")
        else:
            sheet = laid_out(block, whole)
            parts += [f'<p class="bn-title">{escape(sheet.title)}</p>'] if sheet.title else []
            table = f"<table><thead>{_head(sheet)}</thead><tbody>{_body(sheet)}</tbody></table>"
            parts.append(f'<div class="bn-scroll">{table}</div>')
            parts += [f'<p class="bn-note">{escape(note)}</p>' for note in sheet.notes]
    return f'<div class="bn {_NO_MATH}">{"".join(parts)}</div>'


def _head(sheet: Sheet) -> str:
    rows, columns = sheet.rows, sheet.columns
    margin = len(rows.names) or int(any(columns.names))
    corner = "".join(f'<th class="bn-name">{escape(name)}</th>' for name in rows.names)
    lines = []
    for level, name in enumerate(columns.names):
        last = level == len(columns.names) - 1
        line = f'<th class="bn-name bn-right" colspan="{margin}">{escape(name)}</th>'
        line = corner if last and not name and corner else line if margin else ""
        for text, start, size in columns.spans(level):
            kind = f"bn-{sheet.aligns[start]}" if last else "bn-center bn-group"
            line += f'<th class="{kind}" scope="col" colspan="{size}">{escape(text)}</th>'
        lines.append(line)
    if columns.names[-1] and any(rows.names):
        lines.append(f'{corner}<td colspan="{len(columns.keys)}"></td>')
    return "".join(f"<tr>{line}</tr>" for line in lines)


def _body(sheet: Sheet) -> str:
    empty = "<td></td>" if any(sheet.columns.names) and not sheet.rows.names else ""
    lines = [empty] * len(sheet.cells)
    for level in range(len(sheet.rows.names)):
        for text, start, size in sheet.rows.spans(level):
            lines[start] += f'<th scope="row" rowspan="{size}">{escape(text)}</th>'
    return "".join(
        f"<tr>{line}{''.join(map(_cell, cells, sheet.aligns))}</tr>"
        for line, cells in zip(lines, sheet.cells, strict=True)
    )


def _cell(cell: Cell, align: str) -> str:
    text = f'<span class="bn-muted">{escape(cell.text)}</span>' if cell.muted else escape(cell.text)
    mark = f'<span class="bn-mark">{escape(cell.mark)}</span>' if cell.mark else ""
    details = "".join(f"<small>{escape(detail)}</small>" for detail in cell.details)
    tint = f' style="background:rgba(0,114,178,{0.45 * cell.shade:.2f})"' if cell.shade else ""
    kind = f"bn-{align} bn-marked" if "*" in cell.mark else f"bn-{align}"
    return f'<td class="{kind}"{tint}>{text}{mark}{details}</td>'


def as_markdown(blocks: Iterable[Block]) -> str:
    """GitHub's Markdown, which has one header row: a group's label is repeated in each column."""
    parts = []
    for block in blocks:
        if isinstance(block, str):
            parts.append(_escaped(printable(block)))
        else:
            sheet = laid_out(block, whole=True)
            parts += [f"**{_escaped(sheet.title)}**"] if sheet.title else []
            parts += [_pipes(sheet), *map(_escaped, sheet.notes)]
    return "\n\n".join(parts)


def _escaped(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", text.strip())


def _pipes(sheet: Sheet) -> str:
    def heading(key: tuple) -> str:
        pairs = zip(sheet.columns.names, map(printable, key), strict=True)
        return ", ".join(f"{name} = {label}" if name else label for name, label in pairs if label)

    def line(texts: Iterable[str]) -> str:
        return f"| {' | '.join(map(_escaped, texts))} |"

    rules = {"left": ":--", "center": ":-:", "right": "--:"}
    aligns = ["left"] * len(sheet.rows.names) + sheet.aligns
    lines = [line([*sheet.rows.names, *map(heading, sheet.columns.keys)])]
    lines.append(f"|{'|'.join(rules[align] for align in aligns)}|")
    for key, cells in zip(sheet.rows.keys, sheet.cells, strict=True):
        texts = (" ".join(filter(None, (cell.text, cell.mark, *cell.details))) for cell in cells)
        lines.append(line([*map(printable, key), *texts]))
    return "\n".join(lines)
