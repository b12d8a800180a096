import threading

from askmesh_linker import beside


def test_a_second_thread_is_used_only_while_calls_come_one_at_a_time(monkeypatch):
    monkeypatch.setattr(beside, "_CROWDED_SECONDS", 600)
    helper, here = beside.Beside(), threading.get_ident()
    with helper.doing(threading.get_ident) as first, helper.doing(threading.get_ident) as overlapping:
        assert first() != here and overlapping() == here
    with helper.doing(threading.get_ident) as soon_after:
        assert soon_after() == here
    monkeypatch.setattr(beside, "_CROWDED_SECONDS", 0)
    with helper.doing(threading.get_ident) as later:
        assert later() != here
