import pytest

import bayesnets as bn
from bayesnets.core.files import replacing


def test_a_failed_write_leaves_the_old_file_whole(tmp_path):
    path = tmp_path / "model.json"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("model.json", "old")]


def test_a_private_file_stays_private(tmp_path):
    path = tmp_path / "model.json"
    path.touch(0o600)
    with replacing(path) as scratch:
        scratch.write_text("new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(bn.InvalidInput, match="absent"), replacing(tmp_path / "absent" / "x"):
        pass
