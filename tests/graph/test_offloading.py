import threading

from askmesh_linker import offloading


def test_a_second_thread_is_used_only_while_calls_come_one_at_a_time(monkeypatch):
    monkeypatch.setattr(offloading, "_CROWDED_SECONDS", 600)
    helper, here = offloading.Offloader(), threading.get_ident()
    with helper.started(threading.get_ident) as first, helper.started(threading.get_ident) as overlapping:
        assert first() != here and overlapping() == here
    with helper.started(threading.get_ident) as soon_after:
        assert soon_after() == here
    monkeypatch.setattr(offloading, "_CROWDED_SECONDS", 0)
    with helper.started(threading.get_ident) as later:
        assert later() != here
