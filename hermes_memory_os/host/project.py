"""The project that a turn takes place in."""

from pathlib import Path

from hermes_memory_os.host import hermes


def current_project() -> str:
    return project_at(Path(hermes.resolve("agent.runtime_cwd", "resolve_agent_cwd")()), hermes.home())


def project_at(folder: Path, hermes_home: Path) -> str:
    """The name of the repository, or else of the folder. Where Hermes merely starts, as at home, there is none."""
    folder, home = folder.resolve(), Path.home().resolve()
    if home.is_relative_to(folder) or folder.is_relative_to(hermes_home.resolve()):
        return ""
    for place in (folder, *folder.parents):
        if place == home:  # people keep their dotfiles in a repository there
            break
        if (place / ".git").exists():
            return _main_checkout(place).name
    return folder.name


def _main_checkout(checkout: Path) -> Path:
    """A worktree, such as `hermes -w` makes, has a file that points to <main checkout>/.git/worktrees/<name>."""
    if (marker := checkout / ".git").is_file():
        target = (checkout / marker.read_text(errors="replace").removeprefix("gitdir:").strip()).resolve()
        if target.parts[-3:-1] == (".git", "worktrees"):
            return target.parents[2]
    return checkout
