"""Labels in formats that cannot hold them.

Such a label is written as a plain identifier, its alias. A property of the variable lists the
pairs, with each awkward byte of the label as $ and two hexadecimal digits:

    bayesnets_states = "x0_5:$280$2C$205$5D"        says that x0_5 stands for (0, 5]

Other programs pass over the property, and our readers undo it. It goes by alias and not by
position, so it stays true when another program adds, renames or reorders states.
"""

import itertools
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import quote, unquote

from bayesnets.core.errors import InvalidInput
from bayesnets.core.labels import Label, Matcher
from bayesnets.core.model import Model

NAME, STATES = "bayesnets_name", "bayesnets_states"
IDENTIFIER = r"[A-Za-z][A-Za-z0-9_]*"
LIKE_A_ROW = r"(?:table|default)(?=[0-9eE])"  # pgmpy's BIF reader sees numbers in "defaulted"

_SIGNS = {"<=": " le ", ">=": " ge ", "<": " lt ", ">": " gt ", "+": " plus ", "-": " minus "}
_SIGN = re.compile(r"[<>]=?|\+|(?<![\w ])-(?=\d)|(?<=, )-(?=\d)")


@dataclass(frozen=True)
class Spelt:
    """A variable as it is to be written. `label` is its true name, as text."""

    label: str
    name: str
    states: list[str]
    properties: dict[str, str]


def spelt(model: Model, names: str, states: str) -> list[Spelt]:
    """Each variable, in a format that can hold the labels which match these two patterns."""
    labels = _as_text(model.names.labels, "variable", "the network")
    variables = []
    # pgmpy takes names that differ only in case for the same variable.
    for variable, label, name in zip(
        model.variables, labels, _aliases(labels, names, str.lower), strict=True
    ):
        texts = _as_text(variable.states, "state", repr(variable.name))
        aliases = _aliases(texts, states, str)
        pairs = {NAME: _pairs([name], [label]), STATES: _pairs(aliases, texts)}
        variables.append(Spelt(label, name, aliases, {k: v for k, v in pairs.items() if v}))
    return variables


def restored(
    name: str, states: Sequence[str], properties: Mapping[str, str]
) -> tuple[str, tuple[str, ...]]:
    """The name and states that these spellings stand for."""
    names, labels = _labels(properties.get(NAME)), _labels(properties.get(STATES))
    return names.get(name, name), tuple(map(labels.get, states, states))


def _as_text(labels: Sequence[Label], kind: str, owner: str) -> list[str]:
    texts = list(map(str, labels))
    try:
        Matcher(texts, kind, owner)
    except InvalidInput:
        raise InvalidInput(
            f"Two {kind}s of {owner} differ only in type, as 1 and '1' do, and this format holds "
            "only text. Save the network as .json, which keeps types."
        ) from None
    return texts


def _aliases(texts: Sequence[str], pattern: str, key: Callable[[str], str]) -> list[str]:
    """Each text, or a stand-in where it does not match; no two with the same key."""
    fits = re.compile(pattern).fullmatch
    owners = {key(text): text for text in reversed(texts) if fits(text)}
    suffixes: dict[str, Iterator[int]] = {}
    aliases = []
    for text in texts:
        alias = text
        if owners.get(key(text)) != text:
            alias = stem = _identifier(text)
            while key(alias) in owners or not fits(alias):
                alias = f"{stem}_{next(suffixes.setdefault(stem, itertools.count(1)))}"
            owners[key(alias)] = text
        aliases.append(alias)
    return aliases


def _identifier(text: str) -> str:
    """An identifier that recalls the text.

    >>> _identifier("<=50K"), _identifier("été"), _identifier("(-1, 5]"), _identifier("2nd")
    ('le_50K', 'ete', 'minus_1_5', 'x2nd')
    """
    text = _SIGN.sub(lambda sign: _SIGNS[sign.group()], text)
    letters = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    stem = "_".join(re.findall("[A-Za-z0-9]+", re.sub(LIKE_A_ROW, r"\g<0> ", letters)))
    return stem if stem[:1].isalpha() else f"x{stem}"


def _pairs(aliases: Sequence[str], texts: Sequence[str]) -> str:
    # Not %, which starts a comment in Hugin's format; bnlearn obeys it even between quotes.
    return ",".join(
        f"{alias}:{quote(text, safe='', errors='surrogatepass').replace('%', '$')}"
        for alias, text in zip(aliases, texts, strict=True)
        if alias != text
    )


def _labels(pairs: str | None) -> dict[str, str]:
    if not pairs:
        return {}
    try:
        split = (pair.split(":") for pair in pairs.strip().strip('"').replace("$", "%").split(","))
        return {alias: unquote(text, errors="surrogatepass") for alias, text in split}
    except ValueError:
        raise InvalidInput(f"The labels {pairs[:40]!r} are damaged. Remove them.") from None
