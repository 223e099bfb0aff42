import os
import re
import subprocess
import sys
from pathlib import Path

from click.testing import CliRunner

from forebear.cli import main

PRESS_TAB = """
eval "$(forebear completion bash)"
compopt() { echo "shell's $2"; }
COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
_forebear_completion forebear
printf '%s\\n' "${COMPREPLY[@]}"
"""


def offered(project, line):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    command = ["bash", "-c", PRESS_TAB, "bash", *line.split(" ")]
    done = subprocess.run(command, cwd=project.root, env=os.environ | {"PATH": path}, capture_output=True, text=True)
    assert done.stderr == ""
    return done.stdout.strip().splitlines()


def test_help_leads_with_the_five_that_matter_and_lists_every_command_once():
    listed = re.findall(r"(?m)^  ([a-z]+)  ", CliRunner().invoke(main, ["--help"]).stdout)
    assert listed[:5] == ["check", "review", "ingest", "rules", "connect"]
    assert sorted(listed) == sorted(set(main.list_commands(None)))


def test_a_mistyped_command_is_named():
    failed = CliRunner().invoke(main, ["chek"])
    assert (failed.exit_code, "Did you mean `check`?" in failed.stderr) == (2, True)


def test_bash_completes_commands_options_files_and_proposals(project):
    project.candidate()
    proposal = project.only("graduate").proposal
    assert offered(project, "forebear rem") == ["remember"]
    assert offered(project, "forebear check --st") == ["--strict"]
    assert offered(project, "forebear connect c") == ["claude-code", "codex", "cursor"]
    assert offered(project, "forebear ingest ") == ["shell's default"]
    assert offered(project, "forebear accept ") == [proposal]
    assert offered(project, "forebear -C /no/such/folder accept ") == []


def test_recall_points_to_the_agents_that_it_did_not_search(project):
    project.candidate()
    assert "3 other agents. `--all`" in project.run("recall", "anything").stdout
    assert "--all" not in project.run("recall", "anything", "--all").stdout
