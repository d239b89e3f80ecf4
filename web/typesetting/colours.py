"""Code as HTML, with the few classes that the stylesheet has colours for."""

from html import escape
from itertools import groupby

from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Generic, Keyword, Literal, Name, Operator, String

# The first that fits is taken.
_CLASSES = {
    "keyword": (Keyword, Operator.Word, Name.Tag, Comment.Preproc, Generic.Heading),
    "comment": (Comment, Generic.Prompt, Generic.Subheading),
    "string": (String, Generic.Inserted),
    "value": (Literal.Number, Name.Constant, Name.Builtin, Name.Variable, Name.Attribute),
    "name": (Name.Function, Name.Class, Name.Decorator, Name.Exception),
    "removed": (Generic.Deleted, Generic.Error),
}


def as_coloured(code: str, language: str) -> str:
    # Many lexers know a line only by its newline.
    tokens = list(get_lexer_by_name(language).get_tokens_unprocessed(code + "\n"))
    pieces = [(_class_of(kind), text) for _, kind, text in tokens if text]
    pieces[-1] = pieces[-1][0], pieces[-1][1].removesuffix("\n")
    if "".join(text for _, text in pieces) != code:
        raise ValueError("The lexer changed the text, which is also what gets copied.")
    runs = groupby(pieces, key=lambda piece: piece[0])
    return "".join(_span(name, "".join(text for _, text in run)) for name, run in runs)


def _class_of(kind: object) -> str:
    return next((name for name, kinds in _CLASSES.items() if any(kind in k for k in kinds)), "")


def _span(name: str, text: str) -> str:
    return f'<span class="c-{name}">{escape(text)}</span>' if name and text else escape(text)
