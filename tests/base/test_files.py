import pytest

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.files import replacing, whole_or_nothing


def test_the_old_content_stays_until_the_new_is_whole(tmp_path):
    path = tmp_path / "notes.txt"
    path.write_bytes(b"old")
    with replacing(path) as draft:
        draft.write(b"new")
        assert path.read_bytes() == b"old"
    assert path.read_bytes() == b"new"
    assert path.stat().st_mode & 0o777 == 0o600
    assert list(tmp_path.iterdir()) == [path]


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path):
    def write_half():
        with whole_or_nothing(path) as draft:
            draft.write(b"ne")
            raise OSError(28, "No space left on device")

    path = tmp_path / "notes.txt"
    path.write_bytes(b"old")
    with pytest.raises(MemoryOSError, match=r"Cannot write .*notes\.txt: No space left on device"):
        write_half()
    assert path.read_bytes() == b"old"
    assert list(tmp_path.iterdir()) == [path]
