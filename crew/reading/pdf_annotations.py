"""What lies over a PDF page: the fields of a form, and comments."""

import ctypes
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from pypdfium2 import raw

from crew.reading.pdf_cells import Cell, upright

LONGEST_IN_PLACE = 60
_TICKED = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_CHOSEN = (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
_NO_COMMENTS = (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP)
_MARKS = {
    raw.FPDF_ANNOT_HIGHLIGHT: "Highlighted",
    raw.FPDF_ANNOT_UNDERLINE: "Underlined",
    raw.FPDF_ANNOT_SQUIGGLY: "Underlined",
    raw.FPDF_ANNOT_STRIKEOUT: "Struck out",
}
_UNREAD = {
    raw.FPDF_ANNOT_INK: "Handwriting",
    raw.FPDF_ANNOT_STAMP: "A stamp",
    raw.FPDF_ANNOT_FILEATTACHMENT: "An attached file",
}


@dataclass
class Annotations:
    # A field's name often says nothing, so its value also stands in its place, beside its label.
    fields: list[Cell] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)


def annotations_of(page: Any, text: Any) -> Annotations:
    found, turns = Annotations(), page.get_rotation() // 90
    for each in _shown_on(page):
        kind, rect = raw.FPDFAnnot_GetSubtype(each), raw.FS_RECTF()
        raw.FPDFAnnot_GetRect(each, rect)
        (left, right), (bottom, top) = (
            sorted([rect.left, rect.right]),
            sorted([rect.bottom, rect.top]),
        )
        box = (left, bottom, right, top)
        if kind == raw.FPDF_ANNOT_WIDGET:
            _add_field(found, page.formenv, each, upright(box, turns), turns)
        elif kind not in _NO_COMMENTS:
            found.lines += _comment(each, kind, text)
    return found


def _shown_on(page: Any) -> Iterator[Any]:
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        if each := raw.FPDFPage_GetAnnot(page, index):
            if not raw.FPDFAnnot_GetFlags(each) & raw.FPDF_ANNOT_FLAG_HIDDEN:
                yield each
            raw.FPDFPage_CloseAnnot(each)


def _add_field(
    found: Annotations, form: Any, widget: Any, box: tuple[float, ...], turns: int
) -> None:
    kind = raw.FPDFAnnot_GetFormFieldType(form, widget)
    if kind == raw.FPDF_FORMFIELD_PUSHBUTTON:
        return
    if kind == raw.FPDF_FORMFIELD_SIGNATURE:
        value = "signed, not verified" if raw.FPDFAnnot_HasKey(widget, b"V") else ""
    elif kind in _TICKED:
        meaning = _string(raw.FPDFAnnot_GetFormFieldExportValue, form, widget) or "Yes"
        value = meaning if raw.FPDFAnnot_IsChecked(form, widget) else ""
    elif kind < 0:  # A tool that merges files often leaves the fields without their form.
        state = _entry(widget, b"AS")
        value = "" if state == "Off" else state or _entry(widget, b"V")
    else:
        chosen = _choices(form, widget) if kind in _CHOSEN else ""
        value = chosen or _string(raw.FPDFAnnot_GetFormFieldValue, form, widget)
    shown = value if len(value) <= LONGEST_IN_PLACE else f"{value[:LONGEST_IN_PLACE]}…"
    shown = "x" if value and kind in _TICKED else shown or " "
    left, bottom, right, top = box
    size = min(max(top - bottom, 6), 12)
    baseline = max((top + bottom) / 2, top - size) - size / 3
    right = min(right, left + size / 2 * (len(shown) + 2))
    found.fields.append(Cell(f"[{shown}]", left, right, baseline, size, turns))
    if value:
        name = _string(raw.FPDFAnnot_GetFormFieldName, form, widget)
        name = name or _entry(widget, b"T")
        label = _string(raw.FPDFAnnot_GetFormFieldAlternateName, form, widget)
        label = f" ({label})" if label and label != name else ""
        found.lines.append(f"[Form field] {name}{label}: {value}")


def _choices(form: Any, widget: Any) -> str:
    return ", ".join(
        _string(raw.FPDFAnnot_GetOptionLabel, form, widget, index)
        for index in range(raw.FPDFAnnot_GetOptionCount(form, widget))
        if raw.FPDFAnnot_IsOptionSelected(form, widget, index)
    )


def _comment(annotation: Any, kind: int, text: Any) -> Iterator[str]:
    said = _entry(annotation, b"Contents")
    author = _entry(annotation, b"T")
    by = f" by {author}" if author else ""
    if kind in _MARKS:
        yield f'[{_MARKS[kind]}{by}: "{_marked(annotation, text)}"] {said}'.rstrip()
    elif kind in _UNREAD:
        yield f"[{_UNREAD[kind]}{by}, which is not read] {said}".rstrip()
    elif said:
        yield f"[Comment{by}] {said}"


def _marked(annotation: Any, text: Any) -> str:
    words, at = [], raw.FS_QUADPOINTSF()
    for index in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
        raw.FPDFAnnot_GetAttachmentPoints(annotation, index, at)
        xs, ys = (at.x1, at.x2, at.x3, at.x4), (at.y1, at.y2, at.y3, at.y4)
        inset = (max(ys) - min(ys)) / 4  # A mark often touches the lines above and below.
        words += text.get_text_bounded(min(xs), min(ys) + inset, max(xs), max(ys) - inset).split()
    return " ".join(words).replace("\x02", "-")


def _entry(annotation: Any, key: bytes) -> str:
    return _string(raw.FPDFAnnot_GetStringValue, annotation, key)


def _string(getter: Any, *arguments: Any) -> str:
    buffer = ctypes.create_string_buffer(size := getter(*arguments, None, 0))
    getter(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return " ".join(buffer.raw[:-2].decode("utf-16-le", "replace").split())
