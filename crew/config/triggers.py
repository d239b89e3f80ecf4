"""What can start a schedule, besides a clock."""

import re
from pathlib import PurePosixPath
from typing import Annotated, Any

from pydantic import AfterValidator, Field, model_validator

from crew.config.values import Strict, VariableName
from crew.text import t


class Webhook(Strict):
    secret_env: VariableName

    @model_validator(mode="before")
    @classmethod
    def _just_a_name(cls, value: Any) -> Any:
        return {"secret_env": value} if isinstance(value, str) else value


class NewMail(Strict):
    account: Annotated[str, Field(min_length=1)]
    query: Annotated[str, Field(max_length=1000)] = ""

    @model_validator(mode="before")
    @classmethod
    def _just_a_name(cls, value: Any) -> Any:
        return {"account": value} if isinstance(value, str) else value


def _pattern(text: str) -> str:
    path = PurePosixPath(text := text.strip().replace("\\", "/"))
    if path.is_absolute() or ".." in path.parts or text.startswith("~") or not text:
        raise ValueError(
            t(
                "give a pattern inside the workspace, such as in/*.pdf. For another folder, make "
                "that the agent's workspace"
            )
        )
    if text.count("{") > 1 or re.search(r"[{,] *\.\. *[,}]", text):
        raise ValueError(t("give one list of endings at most, as in in/*.{{jpg,png}}"))
    if any("**" in part and part != "**" for part in path.parts):
        raise ValueError(t("** stands for folders, as in in/**/*.pdf"))
    is_folder = text.endswith("/") or path.name in ("", "**")
    return str(path / "*" if is_folder else path)


Pattern = Annotated[str, Field(max_length=500), AfterValidator(_pattern)]
