import shutil
import stat

import pytest
from support import Project

from forebear import ForebearError, Workspace


def test_a_worktree_and_a_subfolder_share_the_workspace(project, tmp_path):
    project.write("src/a.py", "")
    project.commit()
    project.git("worktree", "add", "-q", str(tmp_path / "tree"))
    assert Workspace.open(tmp_path / "tree").private == project.workspace.private
    assert Workspace.open(project.root / "src").root == project.root


@pytest.mark.parametrize("git", [True, False])
def test_a_renamed_project_keeps_its_state_and_its_undo(tmp_path, git):
    project = Project(tmp_path / "before", git)
    note = project.candidate()
    private = project.workspace.private
    project.accept("graduate")
    moved = Project(project.root.rename(tmp_path / "after"), git=False)
    assert moved.workspace.private == private
    moved.workspace.undo(by="Ana")
    assert moved.has(note)
    assert Project(tmp_path / "before").workspace.private != private


def test_a_clone_never_inherits_state(project, tmp_path):
    project.commit()
    private = project.workspace.private
    project.git("clone", "-q", ".", str(tmp_path / "clone"))
    shutil.rmtree(project.root)
    assert Workspace.open(tmp_path / "clone").private != private
    assert Project(tmp_path / "reuses-the-inode").workspace.private != private


def test_private_state_is_for_its_owner_only(project):
    project.candidate()
    project.workspace.graduate()
    project.accept("graduate")
    private = project.workspace.private
    assert stat.S_IMODE(private.stat().st_mode) == 0o700
    assert {stat.S_IMODE(path.stat().st_mode) for path in private.rglob("*") if path.is_file()} == {0o600}


def test_state_from_a_newer_version_is_refused(project):
    (project.workspace.private / "verdicts.json").write_text('{"format": 2, "record": []}')
    with pytest.raises(ForebearError, match="newer Forebear"):
        project.findings()


def test_damaged_caches_cost_only_time(project):
    project.candidate()
    project.commit()
    before = project.findings()
    for path in (*(project.workspace.private / "cache").iterdir(), project.workspace.private / "proposals.json"):
        path.write_bytes(path.read_bytes()[:-9])
    assert project.findings() == before
