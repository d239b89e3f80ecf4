import os
import plistlib
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest

from crew.admin import service
from crew.cli.service import set_up

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="systemd is for Linux")


@on_linux
def test_systemd_accepts_the_unit_even_with_odd_paths(crew, tmp_path):
    if not shutil.which("systemd-analyze") and not os.environ.get("CI"):
        pytest.skip("systemd-analyze is not on PATH")
    crew.env["CREW_HOME"] = str(tmp_path / 'my "home" 100%')
    text = crew.cli("service", "install", "--print", "--port", "9000").stdout
    (unit := tmp_path / "crew.service").write_text(text)
    checked = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    assert checked.returncode == 0 and "crew.service" not in checked.stdout + checked.stderr
    for line in ("RestartPreventExitStatus=2", "KillMode=process", f"PATH={os.environ['PATH']}"):
        assert line in text
    assert 'my \\"home\\" 100%%' in text and not (tmp_path / ".config").exists()


@on_linux
def test_without_systemctl_it_says_what_is_left_to_do_and_can_be_removed(crew, tmp_path):
    crew.env |= {"PATH": str(tmp_path), "OPENROUTER_API_KEY": "only-in-the-shell"}
    assert "not installed" in crew.cli("service", "status", expect=1).stderr
    told = crew.cli("service", "install", expect=1).stderr
    assert (
        "loginctl enable-linger" in told and "OPENROUTER_API_KEY is set only in this shell" in told
    )
    unit = tmp_path / ".config/systemd/user/crew.service"
    assert "only-in-the-shell" not in unit.read_text()
    crew.cli("service", "uninstall")
    assert not unit.exists()


def test_the_launchd_agent_restarts_on_a_crash_but_not_on_a_config_error(crew):
    agent = plistlib.loads(service.launchd(["crew", "serve"], {"PATH": "/a&b"}).text.encode())
    assert agent["KeepAlive"] == {"SuccessfulExit": False} and agent["AbandonProcessGroup"]
    crew.env |= agent["EnvironmentVariables"]
    crew.write("config.yaml", "max_step: 1")
    assert "max_step" in crew.cli("serve", expect=0).stderr


def test_installing_again_waits_until_launchd_has_let_go(crew, tmp_path, monkeypatch, capsys):
    (launchctl := tmp_path / "launchctl").write_text(
        '#!/bin/sh\necho "$1" >> "$0.log"\n'
        '[ "$1" = bootout ] || [ "$(grep -c bootstrap "$0.log")" = 2 ] || exit 5'
    )
    launchctl.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    (agent := tmp_path / "crew.plist").touch()
    set_up(replace(service.launchd(["crew", "serve"], {}), path=agent))
    assert (tmp_path / "launchctl.log").read_text().split() == ["bootout", "bootstrap", "bootstrap"]
    assert "installed and started" in capsys.readouterr().out
