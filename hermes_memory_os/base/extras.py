"""The optional packages: whether they are here, and how to get them."""

from importlib.util import find_spec

from hermes_memory_os.base import installation, release

MODULES = {
    "audit": ("ast_grep_py",),
    "mcp": ("anyio", "mcp"),
    "research": ("pydantic_monty", "trafilatura", "pypdf"),
    "semantic": ("onnxruntime", "tokenizers", "huggingface_hub"),
}
# Hermes installs no extras of a plugin. Research comes with ours, and each other extra is a plugin in `addons/`.
ADDONS = ("audit", "mcp", "semantic")


def is_installed(extra: str) -> bool:
    return all(map(find_spec, MODULES[extra]))


def research_has_wheels() -> bool:
    from packaging.markers import Marker

    return Marker(release.RESEARCH_PLATFORMS).evaluate()


def install_command(extra: str) -> str:
    """Names the extra's packages and not ours, which may come from a clone that no index knows."""
    if installation.is_managed() and extra in ADDONS:
        return installation.plugins_command("install", f"{installation.repository()}#addons/{extra}", "--enable")
    return installation.repair_command(release.EXTRAS[extra])
