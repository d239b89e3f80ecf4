"""Writing a flow from the page. Its YAML and its Python are checked and saved as one."""

import re
import threading
import unicodedata
from datetime import datetime
from pathlib import Path

from crew.base.errors import BadInput, ConfigError, Conflict, NotFound, TooLarge
from crew.base.files import create_file, make_folder
from crew.base.home import home
from crew.flows import library
from crew.flows.library import FlowFile
from crew.text import t
from workflows.server.check import unknown_names_in_flow
from workflows.server.editing import LARGEST_FILE, Editable, changed_since_opened

NAME = re.compile(r"\w[\w-]{0,63}")
STARTER = """\
description: A short note on a subject.
inputs:
  subject: What to write about.
artifacts:
  note:
    text:
      instruction: The whole note.
      example: Tea keeps for a year.
roles:
  writer:
    watches: [inputs]
    makes: note
    instructions: Write a short note on the subject.
publish:
  content: note.text
"""
_saving = threading.Lock()


def name_for_new(typed: str) -> str:
    name = "-".join(unicodedata.normalize("NFC", typed).lower().split())
    if not NAME.fullmatch(name):
        raise BadInput(t("Name a flow with up to 64 letters, digits, spaces, - and _."))
    if name in map(str.lower, library.flow_paths()):
        raise Conflict(t("There is already a flow called {name}.", name=name))
    return name


class EditableFlow:
    """A new one opens as a starter, and a built-in one as itself. Saving makes the owner's own."""

    def __init__(self, name: str) -> None:
        self.name, self.source = name, library.flow_paths().get(name)
        if self.source is None and not NAME.fullmatch(name):
            raise NotFound(t("There is no such page."))
        self.is_own = name in library.flow_paths(built_in=False)
        self.path = self.source if self.source and self.is_own else home.flows / f"{name}.yaml"
        # a-b.yaml may run a_b.py. That is not its own to write if it is also a_b.yaml's, or if it
        # was there before this flow.
        code_path = library.code_path_of(self.path)
        if not self.is_own or code_path in self._code_of_others():
            code_path = self.path.with_suffix(".py")
        self._own = Editable(self.path), Editable(code_path)
        self._shown = _files_at(self.source) if self.source else self._own

    @property
    def code_path(self) -> Path:
        return self._own[1].path

    def read(self) -> tuple[str, str, str]:
        """The YAML, the Python, and the version to give back with an edit of them."""
        version = self.version()
        text, code = (file.read()[0] for file in self._shown)
        return text if self.source else STARTER, code, version

    def version(self) -> str:
        return "".join(file.version() for file in self._own)

    def is_locked(self) -> bool:
        return any(file.is_locked() for file in self._shown)

    def save(self, text: str, code: str, version: str) -> None:
        if max(len(text), len(code)) > LARGEST_FILE:
            raise TooLarge(t("The page saves at most {n} characters.", n=f"{LARGEST_FILE:,}"))
        flow = library.checked(self.path, text, self.code_path, code)
        if problems := unknown_names_in_flow(flow):
            raise ConfigError("\n".join(problems))
        yaml_file, code_file = self._own
        with _saving:
            if version != self.version():
                raise changed_since_opened(self.path)
            self._require_no_loss(code)
            self._copy_defaults(flow)
            # The YAML comes last, since it is what makes a new flow exist.
            if code.strip() or library.code_path_of(self.path).exists():
                code_file.save(code, code_file.version())
            yaml_file.save(text, yaml_file.version())

    def _code_of_others(self) -> set[Path]:
        paths = library.flow_paths(built_in=False).values()
        return {library.code_path_of(path) for path in paths if path != self.path}

    def _require_no_loss(self, code: str) -> None:
        """A first save must not replace Python that the page has not shown, or that others run."""
        if self.is_own or not self.code_path.exists():
            return
        is_replaced = self._own[1].read()[0] not in (code, "")
        if is_replaced and (self.source or self.code_path in self._code_of_others()):
            raise Conflict(
                t(
                    "Saving would replace {path}, which is not this flow's. Nothing was saved. "
                    "Rename that file, with any flow that uses it, and save again.",
                    path=self.code_path,
                )
            )

    def _copy_defaults(self, flow: FlowFile) -> None:
        """A default path starts at the flow's file, so a built-in flow's sample comes along."""
        defaults = {each.default for each in flow.definition.inputs.values() if each.type == "path"}
        for sample in library.BUILT_IN.iterdir():
            if sample.name in defaults and sample.is_file():
                create_file(home.flows / sample.name, sample.read_bytes())

    def delete(self) -> Path:
        """Moves its files to the trash. Returns where they went."""
        if not self.is_own:
            raise NotFound(t("There is no such page."))
        unshared = {self.code_path} - self._code_of_others()
        folder = home.trash / "flows" / f"{self.name}-{datetime.now():%Y%m%d-%H%M%S-%f}"
        with _saving:
            make_folder(folder)
            for path in filter(Path.exists, [self.path, *unshared]):
                path.rename(folder / path.name)
        return folder


def _files_at(path: Path) -> tuple[Editable, Editable]:
    return Editable(path), Editable(library.code_path_of(path))
