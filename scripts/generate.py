"""Writes the files that are derived from the code. With --check, only names those that are out of date."""

import json
import sys
import tomllib
from pathlib import Path

import yaml
from interface_pages import chat_page, command_page, python_page, table
from packaging.markers import Marker
from packaging.requirements import Requirement

from hermes_memory_os.base.config import General
from hermes_memory_os.base.extras import ADDONS, MODULES
from hermes_memory_os.base.installation import PLUGIN_NAME
from hermes_memory_os.dispatch import gather
from hermes_memory_os.host import hooks, shim
from hermes_memory_os.host.tools import describe_tools
from hermes_memory_os.host.wrapping import installer

ROOT = Path(__file__).resolve().parent.parent
NOTICE = "<!-- Written by scripts/generate.py; change the code instead. -->"
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
PROJECT = PYPROJECT["project"]
RESEARCH_PLATFORMS = PYPROJECT["tool"]["hermes-memory-os"]["research-platforms"]


def tools_page():
    def argument(name, field, required):
        note = f": {field['description']}" if "description" in field else ""
        return f"`{name}`{'*' if required else ''} ({field['type']}{note})"

    rows = []
    for tool in describe_tools():
        schema = tool["schema"]
        fields, required = schema["parameters"]["properties"], schema["parameters"].get("required", ())
        arguments = "<br>".join(argument(name, field, name in required) for name, field in fields.items())
        rows.append([f"`{schema['name']}`", schema["description"].replace("<", "&lt;"), arguments])
    return "# Tools\n\nAs the model sees them. `*` marks a required argument.", table(
        ["Tool", "Does", "Arguments"], rows
    )


def settings_page():
    rows = []
    for section in (General, *sorted(gather("settings"), key=lambda section: section.key)):
        defaults = section().model_dump(mode="json")
        for name, field in section.model_fields.items():
            key = ".".join(filter(None, (section.key, name)))
            rows.append([f"`{key}`", f"`{json.dumps(defaults[name], ensure_ascii=False)}`", field.description])
    intro = (
        "# Settings\n\nAll are optional, and go under `memory_os:` in the profile's `config.yaml`."
        " A change applies to the next turn, unless the key is read at start."
        " `hermes-memory-os doctor` reports a bad value or an unknown key."
    )
    return intro, table(["Key", "Default", "Meaning"], rows)


def wraps_page():
    rows = [[f"`{shim.NAME}`", "`toolsets`: `_HERMES_CORE_TOOLS`, `TOOLSETS`", shim.__doc__]]
    rows += [[f"`{wrap.name}`", f"`{wrap.module}`: `{wrap.attribute}`", wrap.purpose] for wrap in installer.table()]
    intro = (
        "# Wraps\n\nWhere Hermes has no hook, the plugin replaces one of its attributes in the running process. No file"
        " changes. `memory_os.wraps.<name>: false` turns one off, and `doctor` shows the state of each."
    )
    return intro, table(["Name", "Target", "Purpose"], rows)


def release():
    extras = {name: lines for name, lines in PROJECT["optional-dependencies"].items() if name in MODULES}
    declared = {key: PROJECT[key] for key in ("version", "dependencies")}
    return json.dumps(declared | {"extras": extras, "research_platforms": RESEARCH_PLATFORMS}, indent=1) + "\n"


def manifest(name, description, requirements, **provided):
    fields = {"name": name, "version": PROJECT["version"], "description": description, "license": PROJECT["license"]}
    fields |= provided
    # Hermes installs both lists. At each start it warns of what is absent from the first, whatever the marker says.
    fields["python_dependencies"] = [line for line in requirements if ";" not in line]
    fields["pip_dependencies"] = [line for line in requirements if ";" in line]
    text = yaml.safe_dump({key: value for key, value in fields.items() if value}, sort_keys=False, width=1000)
    return f"# Written from pyproject.toml by scripts/generate.py.\n{text}"


def plugin_manifest():
    research = [Requirement(line) for line in PROJECT["optional-dependencies"]["research"]]
    for requirement in research:
        own = f" and ({requirement.marker})" if requirement.marker else ""
        requirement.marker = Marker(RESEARCH_PLATFORMS + own)
    return manifest(
        PLUGIN_NAME,
        PROJECT["description"],
        [*PROJECT["dependencies"], *map(str, research)],
        provides_tools=[tool["schema"]["name"] for tool in describe_tools()],
        provides_hooks=sorted(hook.__name__ for hook in hooks.HOOKS),
        provides_middleware=[hooks.tool_request.__name__],
    )


def addon_files():
    for extra in ADDONS:
        description = f"Has Hermes install and keep the packages of {PLUGIN_NAME}'s `{extra}` extra."
        requirements = PROJECT["optional-dependencies"][extra]
        yield f"addons/{extra}/plugin.yaml", manifest(f"{PLUGIN_NAME}-{extra}", description, requirements)


def files():
    pages = {"tools": tools_page(), "settings": settings_page(), "wraps": wraps_page()}
    pages |= {"chat": chat_page(), "command": command_page(), "python": python_page()}
    return {
        "hermes_memory_os/release.json": release(),
        "hermes_memory_os/plugin.yaml": plugin_manifest(),
        **dict(addon_files()),
        "hermes_memory_os/host/tools.json": json.dumps(describe_tools(), ensure_ascii=False, indent=1) + "\n",
        "hermes_memory_os/host/wrapping/targets.json": json.dumps(installer.targets(), indent=1) + "\n",
        **{f"docs/reference/{name}.md": "\n\n".join([NOTICE, *parts]) + "\n" for name, parts in pages.items()},
    }


def main():
    stale = []
    for name, content in files().items():
        path = ROOT / name
        if not path.exists() or path.read_text(encoding="utf-8") != content:
            stale.append(name)
            if "--check" not in sys.argv:
                path.parent.mkdir(exist_ok=True)
                path.write_text(content, encoding="utf-8")
    if stale and "--check" in sys.argv:
        sys.exit(f"Out of date: {', '.join(stale)}. Run scripts/generate.py.")


if __name__ == "__main__":
    main()
