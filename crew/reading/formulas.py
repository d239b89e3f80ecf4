"""MathML says by its structure what is raised, lowered or divided. Here that becomes text."""

from bs4 import BeautifulSoup

_SHIFTS = {
    "msup": ["sup"],
    "msub": ["sub"],
    "msubsup": ["sub", "sup"],
    "mover": ["sup"],
    "munder": ["sub"],
    "munderover": ["sub", "sup"],
}
# What stands before an element's parts, between them and after them.
_SIGNS = {
    "msqrt": ("sqrt(", "", ")"),
    "mroot": ("(", ")^(1/(", "))"),
    "mfrac": ("(", ")/(", ")"),
    "mfenced": ("(", ", ", ")"),
    "mtable": ("[", "; ", "]"),
    "mtr": ("", ", ", ""),
}


def spell_out_formulas(soup: BeautifulSoup) -> None:
    for formula in soup.select("math"):
        tex = formula.select_one("annotation[encoding*=tex i]")
        if source := formula.get("alttext") or (tex and tex.get_text()):
            formula.string = f"${source}$"
    for tag in soup.find_all([*_SHIFTS, *_SIGNS]):
        later = tag.find_all(recursive=False)[1:]
        if tag.name in _SHIFTS:
            for part, name in zip(later, _SHIFTS[tag.name], strict=False):
                part.wrap(soup.new_tag(name))
            continue
        before, between, after = _SIGNS[tag.name]
        for part in later:
            part.insert_before(between)
        tag.insert(0, str(tag.get("open", before)))
        tag.append(str(tag.get("close", after)))
