from configparser import ConfigParser
from pathlib import Path

import pytest
from packaging.requirements import Requirement


@pytest.mark.parametrize(
    ("name", "broken", "working"), [("av", "19.0", "18.1"), ("ddgs", "9.5", "9.16")]
)
def test_versions_that_are_known_to_fail_cannot_be_installed(name, broken, working):
    setup = ConfigParser()
    setup.read(Path(__file__).parents[1] / "setup.cfg")
    listed = setup["options"]["install_requires"] + setup["options.extras_require"]["voice"]
    requirements = map(Requirement, filter(None, listed.splitlines()))
    allowed = {each.name: each.specifier for each in requirements}[name]
    assert working in allowed and broken not in allowed
