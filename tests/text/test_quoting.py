from hermes_memory_os.text.quoting import with_paths_as_code


def test_a_files_path_in_our_message_becomes_code_and_nothing_else_does():
    message = (
        "Cannot use /srv/h/config.yaml: line 3. 见 ~/b/daily.zip。Run `restore /a/b.zip`, /mem or https://a.org/b.md"
    )
    assert with_paths_as_code(message) == (
        "Cannot use `/srv/h/config.yaml`: line 3. 见 `~/b/daily.zip`。Run `restore /a/b.zip`, /mem or https://a.org/b.md"
    )
