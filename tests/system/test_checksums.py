import hashlib
import os
import shutil
import time
from pathlib import Path

import pytest

from factcheck.system import checksums
from factcheck.system.checksums import damage_in, forget_verified

WHOLE = {"f": hashlib.sha256(b"whole").hexdigest()}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Holds a file that counts as large."""
    monkeypatch.setattr(checksums, "_LARGE", 0)
    (tmp_path / "model").mkdir()
    (tmp_path / "model" / "f").write_bytes(b"whole")
    return tmp_path / "model"


@pytest.fixture
def reads(monkeypatch):
    paths, read = [], checksums.sha256_of
    monkeypatch.setattr(checksums, "sha256_of", lambda path: paths.append(path) or read(path))
    return paths


def at_a_new_start(folder, expected=WHOLE):
    checksums._is_large_whole.cache_clear()
    return damage_in(folder, expected)


def test_a_large_file_is_read_once_a_day_or_when_asked(folder, reads, monkeypatch):
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now)
    assert (at_a_new_start(folder), at_a_new_start(folder), len(reads)) == (None, None, 1)
    forget_verified(folder.parent)
    assert (damage_in(folder, WHOLE), len(reads)) == (None, 2)
    now += 86_400
    assert (damage_in(folder, WHOLE), len(reads)) == (None, 3)


@pytest.mark.skipif(os.name == "nt", reason="Windows keeps no time of change")
def test_a_change_that_keeps_the_size_and_date_is_noticed(folder):
    assert not damage_in(folder, WHOLE)
    before = (folder / "f").stat()
    time.sleep(0.02)  # a tick of the file system's clock, which reading a large file outlasts
    (folder / "f").write_bytes(b"wh\0\0\0")
    os.utime(folder / "f", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "checksum" in damage_in(folder, WHOLE)


def test_a_note_vouches_for_no_copy_and_no_other_checksum(folder, reads):
    assert not damage_in(folder, WHOLE)
    copy = shutil.copytree(folder, folder.with_name("copy"))
    assert (at_a_new_start(copy), reads[-1]) == (None, copy / "f")
    assert at_a_new_start(folder, {"f": "0" * 64})


def test_in_a_read_only_folder_a_process_reads_it_once(folder, reads, monkeypatch):
    def refuse(*arguments):  # permissions would not stop root
        raise PermissionError

    monkeypatch.setattr(Path, "write_bytes", refuse)
    assert (damage_in(folder, WHOLE), damage_in(folder, WHOLE), len(reads)) == (None, None, 1)
