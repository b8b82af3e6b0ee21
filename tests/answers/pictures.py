"""Awkward labels, and reading the text back out of pictures and pages."""

from html.parser import HTMLParser
from xml.etree import ElementTree

MARKUP = '<b>"a" & $x$'
AWKWARD = [MARKUP, r"\N", "冬", r"$\frac$", "a|b", "_x_", "&amp;", "-->"]


def svg_texts(svg):
    return [node.text for node in ElementTree.fromstring(svg).findall(".//{*}text")]


class Page(HTMLParser):
    """The tags of some HTML, and its rows as lists of (text, attributes)."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.rows, self.in_cell = set(), [], False
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        if tag == "tr":
            self.rows.append([])
        elif tag in ("td", "th"):
            self.rows[-1].append(["", dict(attrs)])
            self.in_cell = True

    def handle_endtag(self, tag):
        self.in_cell &= tag not in ("td", "th")

    def handle_data(self, data):
        if self.in_cell:
            self.rows[-1][-1][0] += data

    @property
    def texts(self):
        return [[text for text, _ in row] for row in self.rows]
