# audit: ignore-file[home-path]
"""Windows' paths are imitated, and its commands are judged as strings."""

import base64
from pathlib import PureWindowsPath

import pytest

from hermes_memory_os import Scope
from hermes_memory_os.base.language import Language
from hermes_memory_os.preflight import never_rules, policy

HOME = "C:/Users/me"
HERMES_HOME = f"{HOME}/AppData/Local/hermes"


@pytest.fixture
def gate(gate, monkeypatch):
    monkeypatch.setenv("HOME", HOME)
    variables = policy.variables_of(PureWindowsPath(HERMES_HOME))
    for module in (policy, never_rules):
        monkeypatch.setattr(module, "variables_of", lambda _: variables)
    return gate


def wrong(gate, decision, commands):
    return [command for command in commands.strip().splitlines() if gate(command, folder="D:\\work\\site") != decision]


DELETE_HOME = r"""
rm -rf ~
rm -rf $HERMES_HOME
rm -rf C:/Users/me
rm -rf c:/users/ME/
rm -rf /c/Users/me
rm -rf /cygdrive/c/Users
rm -rf 'C:\Users\me'
rm -rf '\\?\C:\Users\me'
rm -rf C:/
rm -rf /c/*
rm -rf "$USERPROFILE"
rm -rf "$LOCALAPPDATA\hermes"
cd ~ && rm -rf *
cd /c/users/me/Documents && rm -rf ..
cd 'C:\' && cd .. && rm -rf Users
Remove-Item -Recurse ~
Remove-Item -Path $env:USERPROFILE\* -Rec -Force
rd /s %USERPROFILE%
rmdir /S /Q C:\Users\me
cmd //c "rd /s /q %userprofile%"
cmd.exe /c 'cd /d C:\Users && del /s /q me'
powershell -NoProfile -ExecutionPolicy Bypass 'ri $HOME -r -ErrorAction Stop'
pwsh -c 'Set-Location ~; Remove-Item build,* -Recurse'
"""
HARMLESS = r"""
rm -rf build
rm -rf ~/Downloads/old /c/Users/me2 /d/Users/me
cd ~/project && rm -rf *
cat $HERMES_HOME/memory_policy.yaml
rmdir ~
Remove-Item -Recurse ~\project\build
Remove-Item -Recurse ~ -WhatIf
Remove-Item ~ -Recurse -Include *.tmp
rd /s /q %USERPROFILE%\Downloads\old
powershell 'Get-Content $env:LOCALAPPDATA\hermes\config.yaml'
powershell 'Copy-Item $env:LOCALAPPDATA\hermes\config.yaml D:\backup\a.yaml'
powershell "echo 'git push -f'"
"""
ASK = r"""
echo x > $HERMES_HOME/memory_policy.yaml
sed -i /a/d /c/users/me/appdata/local/hermes/CONFIG.YAML
mv ~/AppData/Local/hermes x
del %LOCALAPPDATA%\hermes\memory-os\memory.db
powershell 'Move-Item $env:LOCALAPPDATA\hermes D:\old'
powershell 'Set-Content -Path ${env:HERMES_HOME}\config.yaml -Value x'
hermes.exe plugins disable memory-os
py -3 -m pip uninstall hermes-memory-os
"""


@pytest.mark.parametrize(
    ("decision", "commands"), [("block", DELETE_HOME), ("allow", HARMLESS), ("ask", ASK)], ids=["block", "allow", "ask"]
)
def test_the_default_rules_hold_for_each_spelling_of_a_path(gate, decision, commands):
    assert wrong(gate, decision, commands) == []


def test_the_file_tools_and_the_working_folder_are_read_the_same_way(gate):
    for path in ("$HERMES_HOME/memory_policy.yaml", r"c:\users\me\AppData\Local\Hermes\memory_policy.yaml"):
        assert gate.tool("write_file", path=path) == "ask"
    assert [gate("rm -rf *", folder=folder) for folder in (r"C:\Users\me", r"C:\Users\me\a")] == ["block", "allow"]
    assert gate("rm -rf *", workdir="/c/Users/me") == "block"


@pytest.mark.parametrize("folder", ["~/Photos", r"C:\Users\me\Photos", "/c/users/me/photos", r"%USERPROFILE%\Photos"])
def test_a_persons_path_rule_holds_however_either_side_spells_it(gate, folder):
    never_rules.never(gate.core, Scope.owner(), folder, Language.EN)
    verdict = gate.verdict("read_file", path=r"~\PHOTOS\a.jpg")
    assert (verdict.decision, "C:/Users/me/PHOTOS/a.jpg" in verdict.message) == ("block", True)
    assert [gate(f"ls /c/Users/me/{name}") for name in ("Photos", "Music")] == ["block", "allow"]


def test_a_command_is_found_behind_windows_shells_and_endings(gate):
    gate.write("rules:\n  mine: {command: npm publish}\n")
    encoded = base64.b64encode("npm publish".encode("utf-16-le")).decode()
    commands = rf"""
powershell "git push -f"
powershell.exe -NoLogo git push -f
powershell -enc {encoded}
pwsh -Com '& "C:\Program Files\nodejs\npm.cmd" publish'
powershell "iex 'npm publish'"
echo 'npm publish' | powershell -
cmd //c call npm.CMD publish
npm.cmd publish
"""
    assert wrong(gate, "block", commands) == []


def test_elsewhere_case_counts_and_a_one_letter_folder_is_no_drive(plain, monkeypatch):
    monkeypatch.setenv("HOME", "/c/lin")
    monkeypatch.setattr("sys.platform", "linux")
    commands = ("rm -rf /c/lin", "rm -rf /c/Lin", "rm -rf C:/lin")
    decisions = [plain.gate.check("terminal", {"command": text}, Scope.owner()).decision for text in commands]
    assert decisions == ["block", "allow", "allow"]


def test_robocopy_is_judged_by_what_it_deletes(gate):
    assert (
        wrong(gate, "block", "robocopy empty C:\\Users\\me /MIR\ncmd /c robocopy empty %USERPROFILE% /e /purge") == []
    )
    assert gate(r"Robocopy.exe C:\Users\me\AppData\Local\hermes D:\old /E /MOVE") == "ask"
    harmless = [r"C:\Users\me D:\backup /MIR", r"empty C:\Users\me /MIR /L", r"empty C:\Users\me\build /MIR"]
    assert [gate(f"robocopy {words}") for words in harmless] == ["allow"] * 3
