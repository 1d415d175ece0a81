"""Writes the files that are derived from the code. With --check, only names those that are out of date."""

import json
import sys
from pathlib import Path

from hermes_memory_os.config import General
from hermes_memory_os.core import gather
from hermes_memory_os.host import shim, wrapping
from hermes_memory_os.host.bridges.tools import describe_tools

ROOT = Path(__file__).resolve().parent.parent
NOTICE = "<!-- Written by scripts/generate.py; change the code instead. -->"


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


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
    rows += [[f"`{wrap.name}`", f"`{wrap.module}`: `{wrap.attribute}`", wrap.purpose] for wrap in wrapping.table()]
    intro = (
        "# Wraps\n\nWhere Hermes has no hook, the plugin replaces one of its attributes in the running process. No file"
        " changes. `memory_os.wraps.<name>: false` turns one off, and `doctor` shows the state of each."
    )
    return intro, table(["Name", "Target", "Purpose"], rows)


def files():
    pages = {"tools": tools_page(), "settings": settings_page(), "wraps": wraps_page()}
    return {
        "hermes_memory_os/host/tools.json": json.dumps(describe_tools(), ensure_ascii=False, indent=1) + "\n",
        "hermes_memory_os/host/wraps.json": json.dumps(wrapping.targets(), indent=1) + "\n",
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
