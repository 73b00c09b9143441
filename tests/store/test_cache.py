import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from itertools import count

import pytest

from provkit.store import cache
from provkit.store.cache import Cache


@pytest.fixture
def get(study):
    """Fetches b"1", then b"2", and so on."""
    calls = count(1)
    return lambda key="k", **options: Cache(study._store).get_or_fetch(key, lambda: b"%d" % next(calls), **options)


def execute(study, sql):
    with study._store.database.transaction() as connection:
        connection.execute(sql)


def test_a_hit_shows_the_age_of_the_first_fetch(get):
    first, second = get({"a": 1, "b": 2}), get({"b": 2, "a": 1})
    assert (first.hit, second) == (False, first._replace(hit=True))
    assert datetime.fromisoformat(first.expires_at) - datetime.fromisoformat(first.retrieved_at) == timedelta(days=14)


@pytest.mark.parametrize(("days", "lifetime", "hit"), [(13, 14, True), (14, 14, False), (2, 1, False), (-1, 14, False)])
def test_an_entry_expires(get, monkeypatch, days, lifetime, hit):
    later = datetime.fromisoformat(get().retrieved_at) + timedelta(days=days)
    monkeypatch.setattr(cache, "now", lambda: later)
    assert get(lifetime=timedelta(days=lifetime)).hit is hit


@pytest.mark.parametrize("damage", ["value = value || 'x'", "value = x'00'", "expires_at = 'soon'"])
def test_an_invalid_entry_is_a_miss_and_is_replaced(study, get, damage):
    get()
    execute(study, f"UPDATE cache SET {damage}")
    assert [get()[:2], get()[:2]] == [(b"2", False), (b"2", True)]


def test_unavailable_storage_still_gives_the_live_value(study, get):
    execute(study, "DROP TABLE cache")
    assert (get().value, get().value, get().expires_at) == (b"1", b"2", None)


def test_failures_and_empty_values_are_not_kept(study, get):
    with pytest.raises(ZeroDivisionError):
        Cache(study._store).get_or_fetch("k", lambda: 1 / 0)
    assert Cache(study._store).get_or_fetch("k", lambda: b"").expires_at is None
    assert get()[:2] == (b"1", False)


def test_a_forgotten_entry_is_fetched_again(study, get):
    get()
    Cache(study._store).forget("k")
    assert get().value == b"2"


def test_different_keys_do_not_wait_for_each_other(study):
    both = threading.Barrier(2, timeout=20)
    with ThreadPoolExecutor(2) as pool:
        got = pool.map(lambda key: Cache(study._store).get_or_fetch(key, lambda: b"%d" % both.wait()), "ab")
    assert sorted(one.value for one in got) == [b"0", b"1"]
