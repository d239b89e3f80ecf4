from configparser import ConfigParser

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.test_docs import ROOT


def requirements_in(text):
    lines = filter(None, map(str.strip, text.splitlines()))
    return [Requirement(line) for line in lines if not line.startswith("#")]


def test_the_lock_pins_every_requirement_to_a_version_that_fits():
    setup = ConfigParser()
    setup.read(ROOT / "setup.cfg")
    lists = [setup["options"]["install_requires"], *setup["options.extras_require"].values()]
    locked = requirements_in((ROOT / "requirements.lock").read_text())
    for wanted in requirements_in("\n".join(lists)):
        pins = [each for each in locked if each.name == canonicalize_name(wanted.name)]
        versions = [str(each.specifier).removeprefix("==") for each in pins]
        assert versions and all(map(wanted.specifier.contains, versions)), f"{wanted}: make lock"
