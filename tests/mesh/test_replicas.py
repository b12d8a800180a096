"""Several processes behind one address."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Event

import pytest

from askmesh.channels import Connection, split_addresses
from askmesh.endpoints import LINKER
from askmesh.errors import BadInputError
from askmesh.v1.entity_linker_pb2 import LinkRequest, LinkResponse


# gRPC balances over an ipv4: list as it does over the addresses of a dns:/// name.
@pytest.mark.parametrize("scheme", ["", "ipv4:"])
def test_both_replicas_get_work_and_restarting_them_in_turn_fails_no_call(
    host, free_port, eventually, scheme
):
    ports = [free_port(), free_port()]
    answered, finished = Counter(), Event()

    def start(port, name, **options):
        return host(lambda _: LinkResponse(snapshot=name), port=port, **options)

    def ask(connection):
        while not finished.is_set():
            answered[connection.call(LINKER, LinkRequest(question="who?")).snapshot] += 1

    def answers(name, count=10):
        eventually(lambda: answered[name] >= count or any(caller.done() for caller in callers), 60)

    replicas = [start(port, f"old {port}") for port in ports]
    address = scheme + ",".join(replica.address for replica in replicas)
    with closing(Connection(address, None, 30, retry=True)) as connection, ThreadPoolExecutor() as threads:
        callers = [threads.submit(ask, connection) for _ in range(3)]
        try:
            for port, other, replica in zip(
                ports, [f"old {ports[1]}", f"new {ports[0]}"], replicas, strict=True
            ):
                answers(f"old {port}")
                replica.channel.close()
                replica.stop()
                replica.thread.join(30)
                loaded = Event()
                start(port, f"new {port}", warm=lambda loaded=loaded: loaded.wait(60))
                answers(other, answered[other] + 300)
                loaded.set()
                answers(f"new {port}")
        finally:
            finished.set()
        for caller in callers:
            caller.result()
    assert len(answered) == 4


def test_each_address_of_a_list_is_checked():
    assert split_addresses("a:1, dns:///b.example:2,[::1]:3") == ["a:1", "dns:///b.example:2", "[::1]:3"]
    with pytest.raises(BadInputError, match="'b' is not an address"):
        split_addresses("a:1,b")


def test_a_replica_without_a_health_service_counts_as_ready(inner):
    with closing(Connection(f"dns:///{inner.linker.address}", None, 30)) as connection:
        assert connection.call(LINKER, LinkRequest(question="who?")).snapshot == "v1"
