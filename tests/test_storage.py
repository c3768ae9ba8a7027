import pytest

from yaaggs_omero.storage import write_whole


def test_when_one_file_cannot_be_written_none_changes_and_no_draft_is_left(tmp_path):
    (tmp_path / "first").write_bytes(b"old")
    (tmp_path / "not a folder").touch()
    with pytest.raises(FileExistsError):
        write_whole({tmp_path / "first": b"new", tmp_path / "not a folder" / "second": b"new"})
    assert (tmp_path / "first").read_bytes() == b"old"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["first", "not a folder"]
