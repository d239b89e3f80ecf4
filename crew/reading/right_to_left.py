"""Arabic and Hebrew, from the order in which a page shows them to that in which they are read."""

import re
import unicodedata

# Over the classes that _class_of gives. Numbers and Latin words run left to right in any line.
_NUMBER = r"%*N+(?:,N+)*%*"
_FORWARDS = re.compile(rf"(?:{_NUMBER})?L(?:[^R]*L)?(?: ?{_NUMBER})?|{_NUMBER}")
_BACKWARDS = re.compile(r"R(?:[^L]*R)?")
_CLASSES = {"R": "R", "AL": "R", "L": "L", "EN": "N", "AN": "N", "CS": ",", "ES": ",", "ET": "%"}
_BRACKETS = (("(", ")"), ("[", "]"), ("«", "»"))
_LAM_ALEF = re.compile("\u0644[\u0622\u0623\u0625\u0627]")


def has_right_to_left(text: str) -> bool:
    return not text.isascii() and any(_class_of(each) == "R" for each in text)


def ligature(letters: str) -> str:
    """PDFium reverses the letters of one, unless Unicode has a single character for it."""
    is_reversed = has_right_to_left(letters) and not _LAM_ALEF.fullmatch(letters)
    return letters[::-1] if is_reversed else letters


def in_reading_order(shapes: list[str]) -> str:
    """Takes what a line shows, from left to right. A shape is a letter or a ligature."""
    classes = "".join(_class_of(each[0]) for each in shapes)
    if "R" not in classes:
        return "".join(shapes)
    is_backwards = classes[0] == classes[-1] == "R" or classes.count("R") >= classes.count("L")
    runs = [slice(*run.span()) for run in _BACKWARDS.finditer(classes)]
    ordered = list(shapes)
    for run in [slice(None)] if is_backwards else runs:
        ordered[run] = _reversed(shapes[run], classes[run])
    return _with_brackets_paired("".join(ordered))


def _reversed(shapes: list[str], classes: str) -> list[str]:
    for run in _FORWARDS.finditer(classes):
        shapes[run.start() : run.end()] = shapes[run.start() : run.end()][::-1]
    return shapes[::-1]


def _with_brackets_paired(text: str) -> str:
    """Some programs store a bracket as it is meant, and others as it is drawn."""
    for opening, closing in _BRACKETS:
        found = [each for each in text if each in (opening, closing)]
        if found and (found[0], found[-1]) == (closing, opening):
            text = text.translate(str.maketrans(opening + closing, closing + opening))
    return text


def _class_of(letter: str) -> str:
    return _CLASSES.get(unicodedata.bidirectional(letter), " ")
