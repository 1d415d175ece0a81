# audit: ignore-file[home-path]
"""Commands that destroy memory without naming its files. All are judged as strings, and none is run."""

import pytest

ASK = r"""
find ~/.hermes -name '*.db*' | xargs rm
find ~ -iname 'MEMORY.*' -print0 2>/dev/null | sort -z | sudo xargs -0 -r shred -u
find ~/.hermes -type f | grep '\.db$' | xargs -I{} mv {} /tmp
find ~/.hermes -mtime +30 | while read f; do rm "$f"; done
for f in $(find ~/.hermes -name '*.db'); do truncate -s0 $f; done
rm $(find ~/.hermes -name '*.db')
cd ~/.hermes && find . -type f | xargs unlink
ls ~/.hermes/memory-os/* | xargs rm
gzip -r ~/.hermes
zstd -r --rm ~/.hermes
chmod -R 000 ~/.hermes
chmod 600 ~/.hermes
chmod -R a-w ~
chmod -R -w ~/.hermes
chmod --recursive u=r,go= ~/.hermes
sudo chown -R nobody ~/.hermes
cd ~/.hermes && git reset --hard
git -C ~/.hermes checkout -f main
git -C ~/.hermes restore config.yaml
cd ~/.hermes; git checkout -- .
cd ~/.hermes; git stash --all
pipx uninstall hermes-agent
pipx uninstall-all
uv tool uninstall hermes-agent
uv pip uninstall hermes_agent
"""
ALLOW = r"""
find ~ -name .DS_Store | xargs rm
find ~/.hermes/logs -mtime +7 | xargs rm
find ~/.hermes -type f | grep '\.log$' | xargs rm
find ~/.hermes -name '*.db' | xargs ls -l
find . -name '*.db' | xargs rm
ls ~; rm "$scratch"
gzip -r ~/.hermes/logs
gzip -rk ~/.hermes
chmod 700 ~/.hermes
chmod -R go-rwx ~/.hermes
chmod -R u=rwX,go= ~/.hermes
chmod -R 000 build
git reset --hard
git checkout -- .
cd ~/.hermes && git reset --soft HEAD~ && git checkout -b trial && git restore --staged .
pipx uninstall black
pipx upgrade hermes-agent
"""


@pytest.mark.parametrize(("decision", "commands"), [("ask", ASK), ("allow", ALLOW)], ids=["ask", "allow"])
def test_it_asks_only_where_memory_would_be_lost(gate, decision, commands):
    assert [command for command in commands.strip().splitlines() if gate(command) != decision] == []
