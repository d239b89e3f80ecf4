"""What pydantic finds wrong with a value, in the owner's language."""

import re

from pydantic_core import ErrorDetails

from crew.base.translation import ENGLISH, language, t


def complaint_in(error: ErrorDetails) -> str:
    said = error["msg"].removeprefix("Value error, ")
    if language.get() == ENGLISH:
        return said
    n = limit[0] if (limit := re.search(r"-?\d[\d.]*", said)) else ""
    choices = error.get("ctx", {}).get("expected", "").replace("' or '", "', '")
    by_type = {
        "missing": t("it is missing"),
        "extra_forbidden": t("it is not known here"),
        "literal_error": t("give one of {choices}", choices=choices),
        "enum": t("give one of {choices}", choices=choices),
        "greater_than": t("give more than {n}", n=n),
        "greater_than_equal": t("give at least {n}", n=n),
        "less_than": t("give less than {n}", n=n),
        "less_than_equal": t("give at most {n}", n=n),
        "string_too_short": t("give at least {n} characters", n=n),
        "string_too_long": t("give at most {n} characters", n=n),
        "string_pattern_mismatch": t("it has a character that is not allowed, or is too long"),
        "too_short": t("give at least {n} items", n=n),
        "too_long": t("give at most {n} items", n=n),
    }
    wanted = wanted_by(error)
    return by_type.get(error["type"]) or (t("give {wanted}", wanted=wanted) if wanted else said)


def wanted_by(error: ErrorDetails) -> str | None:
    """For a value of the wrong type, what the right one looks like."""
    return {
        "int": t("a whole number, such as 30"),
        "float": t("a number with no unit, such as 2 or 1.5"),
        "finite": t("a number, such as 0.5"),
        "bool": t("true or false"),
        "string": t("one piece of text, in quotes if it has a colon"),
        "list": t("a list, such as [a, b]"),
        "dict": t("key: value lines, indented under it"),
        "model": t("key: value lines, indented under it"),
    }.get(error["type"].split("_")[0])
