"""What to tell an owner who lacks one of Crew's optional parts."""

from crew.base.translation import t


def missing_extra(name: str) -> str:
    return t(
        "This needs the {name} extra. In Crew's clone, run `make install`, or: "
        "pip install '.[{name}]'. With pipx, name it beside your other extras in: "
        "pipx install --force '.[{name}]'",
        name=name,
    )
