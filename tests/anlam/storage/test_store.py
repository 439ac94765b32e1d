"""One contract for a folder and for S3."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from anlam.storage.base import Damaged
from anlam.storage.digests import file_digest
from anlam.storage.store import store_at


@pytest.fixture(params=["folder", "s3"])
def store(request, tmp_path, monkeypatch):
    monkeypatch.setenv("ANLAM_CACHE", str(tmp_path / "cache"))
    return store_at(f"{request.getfixturevalue('bucket')}/ön ek" if request.param == "s3" else str(tmp_path / "store"))


def test_objects_come_back_and_are_listed_by_folder(store):
    for key in ("a/b/2", "a/1", "ab/3"):
        store.write(key, key.encode())
    assert (store.read("a/1"), store.read("a/none")) == (b"a/1", None)
    assert store.keys("a") == ["a/1", "a/b/2"]
    store.delete("a/1")
    assert (store.keys("a"), store.keys("none")) == (["a/b/2"], [])


def test_only_the_first_create_counts_even_with_equal_content(store):
    assert [store.create("claim", data) for data in (b"one", b"two", b"one")] == [True, False, False]
    assert store.read("claim") == b"one"


def test_an_update_is_made_again_after_another_writer_s(bucket):
    store, others = store_at(bucket), [b"b", b"a"]

    def change(data):
        if others:
            store.write("counter", (data or b"") + others.pop())
        return (data or b"") + b"!"

    store.update("counter", change)
    assert store.read("counter") == b"ab!"


def test_writers_in_a_folder_lose_nothing(tmp_path):
    store = store_at(str(tmp_path))
    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(lambda _: store.create("claim", b"mine"), range(40))) == 1
        list(pool.map(lambda _: store.update("counter", lambda data: (data or b"") + b"."), range(40)))
    assert store.read("counter") == b"." * 40


def test_a_fetched_file_is_checked(store, tmp_path):
    (tmp_path / "file").write_bytes(b"content")
    digest = file_digest(tmp_path / "file")
    with pytest.raises(Damaged):
        store.fetch("file", digest)
    store.write("file", b"corrupt")
    with pytest.raises(Damaged):
        store.fetch("file", digest)
    store.upload("file", tmp_path / "file")
    assert store.fetch("file", digest).read_bytes() == b"content"


def test_a_scratch_file_is_no_object_until_it_is_taken(store):
    with store.scratch() as scratch:
        Path(scratch, "file").write_bytes(b"content")
        assert store.keys("") == []
        store.take("a/b", Path(scratch, "file"))
    assert (store.keys(""), store.read("a/b")) == (["a/b"], b"content")


def test_a_missing_bucket_is_named(bucket):
    with pytest.raises(OSError, match="s3://no-such-bucket"):
        store_at("s3://no-such-bucket").read("key")
