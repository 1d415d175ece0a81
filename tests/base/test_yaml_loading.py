import re
from pathlib import Path

import pytest

import hermes_memory_os
from hermes_memory_os import MemoryOSError
from hermes_memory_os.base import config_file, yaml_loading
from hermes_memory_os.base.profile import read_config
from tests.rig.oversized import YAML


def test_aliases_and_nesting_as_people_use_them_load():
    hosts = [f"host-{number}.example.com" for number in range(100)]
    text = f"hosts: &hosts {hosts}\nbase: &base {{url: *hosts}}\n" + "".join(
        f"r{n}: {{<<: *base}}\n" for n in range(100)
    )
    assert yaml_loading.load(text)["r99"] == {"url": hosts}
    assert yaml_loading.load("[" * 50 + "]" * 50)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[" * 51 + "]" * 51, "nested"),
        (YAML["chain"], "nested"),
        (YAML["long aliases"], "aliases"),
        (f"[{'1,' * yaml_loading.MAX_VALUES}]", "values"),
        ("#" * (yaml_loading.MAX_CHARS + 1), "characters"),
    ],
    ids=range(5),
)
def test_each_limit_is_named(text, cause):
    with pytest.raises(yaml_loading.YamlTooLarge, match=cause):
        yaml_loading.load(text)


@pytest.mark.parametrize("kind", YAML)
def test_a_config_over_a_limit_is_neither_read_nor_edited(plain_home, kind):
    (plain_home / "config.yaml").write_text(YAML[kind])
    for use in (read_config, lambda home: config_file.edit(home, dict.clear)):
        with pytest.raises(MemoryOSError, match=r"config.yaml: line \d+: its YAML"):
            use(plain_home)
    assert (plain_home / "config.yaml").read_text() == YAML[kind]


def test_nothing_else_loads_yaml():
    """The two editors give ruamel only a text that was loaded here before."""
    loading = re.compile(r"yaml\.(?:\w*load|compose|\w*Loader)|frontmatter\.(?:load|parse)|\bYAML\(\)")
    files = Path(hermes_memory_os.__file__).parent.rglob("*.py")
    found = {"/".join(file.parts[-2:]) for file in files if loading.search(file.read_text(encoding="utf-8"))}
    assert found == {"base/yaml_loading.py", "base/config_file.py", "overlay/settings.py"}
