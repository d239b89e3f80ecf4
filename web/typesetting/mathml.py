"""LaTeX as MathML. latex2mathml passes markup, links and styles through, so its tree is written
out afresh from what is allowed. What would come out wrong raises ValueError."""

import re
import unicodedata
from html import escape, unescape
from itertools import zip_longest
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

DEEPEST = 40
_ROWS = {"math", "mrow", "mstyle", "msqrt", "mpadded", "menclose", "mtd"}
_CHILDREN = dict.fromkeys(("mfrac", "mroot", "msub", "msup", "munder", "mover"), 2)
_CHILDREN |= {"msubsup": 3, "munderover": 3, "mspace": 0}
_ELEMENTS = {*_ROWS, *_CHILDREN, "mi", "mn", "mo", "mtext", "mtable", "mtr"}
_LENGTH = r"\d(\.\d{1,4})?(em|ex|pt|px)?"
_ATTRIBUTES = {
    **dict.fromkeys(("width", "lspace", "rspace", "minsize", "maxsize", "linethickness"), _LENGTH),
    **dict.fromkeys(("accent", "accentunder", "displaystyle", "fence"), "true|false"),
    **dict.fromkeys(("largeop", "movablelimits", "stretchy"), "true|false"),
    **dict.fromkeys(("columnalign", "columnspacing", "form", "notation"), "[a-z0-9 ]{1,40}"),
    "display": "block|inline",
    "mathvariant": "normal",
    "scriptlevel": "[012]",
}
_ENTITY = re.compile(r"&#x[0-9A-Fa-f]{1,6};")
# Letters that Unicode had before it had whole alphabets, by the style's name in each place.
_OLDER_NAMES = {"DOUBLE-STRUCK": "DOUBLE-STRUCK", "SCRIPT": "SCRIPT", "FRAKTUR": "BLACK-LETTER"}


def as_mathml(latex: str, is_display: bool) -> str:
    math = convert_to_element(_prepared(latex), display="block" if is_display else "inline")
    if not "".join(math.itertext()).strip():
        raise ValueError("Nothing would show.")
    return _written(math, 0)


def _prepared(latex: str) -> str:
    """Rewrites what models often write and the converter misreads."""
    latex = re.sub(r"(?<!\\)%", r"\\%", latex)  # As a comment, it would hide the rest.
    latex = re.sub(r"\\not *(=|\\in\b)", lambda m: r"\neq " if m[1] == "=" else r"\notin ", latex)
    if re.search(r"\\not\b|\\begin{array}{[^}]*\|", latex):
        raise ValueError("Its stroke or its rule would be lost.")
    latex = re.sub(r"\\mathrm{(\w)}", r"\\text{\1}", latex)
    latex = re.sub(r"(\\begin|\\end){(aligned|align)}", r"\1{align*}", latex)
    latex = re.sub(r"(\\begin|\\end){gather(ed|\*)?}", r"\1{matrix}", latex)
    if "\\\\" in latex and not re.search(r"\\begin|\\substack", latex):
        rows = "align*" if "&" in latex else "matrix"
        return rf"\begin{{{rows}}}{latex}\end{{{rows}}}"
    return latex


def _written(element: Element, depth: int) -> str:
    tag = "mo" if _text_of(element) in ("±", "∓") else element.tag  # As names, they get no space.
    is_whole = len(element) == _CHILDREN.get(tag, len(element))
    if tag not in _ELEMENTS or not is_whole or depth > DEEPEST or element.get("linebreak"):
        raise ValueError(f"This {tag} cannot be shown.")
    attributes = "".join(
        f' {name}="{value}"'
        for name, value in element.items()
        if name in _ATTRIBUTES and re.fullmatch(_ATTRIBUTES[name], value)
    )
    inside = escape(_text_of(element))
    for child, following in zip_longest(element, element[1:]):
        inside += _written(child, depth + 1)
        if tag in _ROWS and following is not None and following.tag != "mo" and _is_name(child):
            inside += '<mspace width="0.17em"></mspace>'  # Or \sin x would read "sinx".
    return f"<{tag}{attributes}>{inside}</{tag}>"


def _is_name(element: Element) -> bool:
    base = element[0] if element.tag in ("msub", "msup", "msubsup") else element
    return base.tag == "mi" and len(_text_of(base)) > 1


def _text_of(element: Element) -> str:
    written = element.text or ""
    if element.tag != "mtext" and re.match(r"\\[A-Za-z]|&$", written):
        raise ValueError(f"{written} was not understood.")
    text = _ENTITY.sub(lambda match: unescape(match[0]), written)
    text = re.sub(r"\\([%$&_#])", r"\1", text) if element.tag == "mtext" else text
    style = element.get("mathvariant", "normal").upper().replace("BOLD-", "BOLD ")
    return text if style == "NORMAL" else "".join(_styled(letter, style) for letter in text)


def _styled(letter: str, style: str) -> str:
    """Chromium ignores `mathvariant`, and wants the letter that Unicode has for the style."""
    name = re.sub("LATIN |GREEK |LETTER ", "", unicodedata.name(letter, ""))
    for wanted in (f"MATHEMATICAL {style} {name}", f"{_OLDER_NAMES.get(style, style)} {name}"):
        try:
            return unicodedata.lookup(wanted)
        except KeyError:
            continue
    return letter
