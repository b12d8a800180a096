"""What test_privacy.py watches: the everyday commands, in a network namespace with only loopback."""

import fcntl
import json
import socket
import struct
import subprocess
import sys
from pathlib import Path

import grpc

ASKMESH = [sys.executable, "-m", "askmesh_cli"]
QUESTIONS = ["How many tons does Fenn Star have?", "How long is the Marl Bridge?"]
SET_INTERFACE_FLAGS, UP = 0x8914, 1


def ask(*options):
    lines = "".join(json.dumps({"id": each, "question": each}) + "\n" for each in QUESTIONS)
    command = [*ASKMESH, "ask", "--json", "--questions", "/dev/stdin", *options]
    for reply in subprocess.check_output(command, input=lines, text=True).splitlines():
        print(json.loads(reply)["answers"][0]["text"])


def main(files):
    assert [name for _, name in socket.if_nameindex() if name.startswith(("eth", "en", "wl"))] == []
    with socket.socket() as handle:
        fcntl.ioctl(handle, SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", UP))
    for command in (["import", "--no-teach", files / "boats.csv"], ["index", files / "notes"]):
        subprocess.run([*ASKMESH, *command], check=True, stdout=subprocess.DEVNULL)
    ask()
    with subprocess.Popen([*ASKMESH, "serve"], stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout.readline().startswith("Ready")
            ask("--server", "127.0.0.1:7700")
        finally:
            server.terminate()
    with (
        socket.create_server(("127.0.0.9", 4430)) as listener,
        grpc.insecure_channel("127.0.0.9:4430") as channel,
    ):
        channel.subscribe(lambda _: None, try_to_connect=True)
        listener.accept()[0].close()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
