"""Mutual TLS, and secrets in files."""

import ipaddress
import ssl
from contextlib import closing
from datetime import UTC, datetime, timedelta

import grpc
import httpx
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from askmesh.channels import Connection
from askmesh.client import Client
from askmesh.credentials import Tls, configured_tls
from askmesh.endpoints import LINKER
from askmesh.errors import BadInputError, NoDataError
from askmesh.serving.access import check_exposure
from askmesh.settings import load_settings
from askmesh.status import CallError
from askmesh.v1.entity_linker_pb2 import LinkRequest, LinkResponse
from askmesh.v1.entity_linker_pb2_grpc import EntityLinkerStub

QUESTION = LinkRequest(question="who founded Brindle Works?")
LOOPBACK = x509.IPAddress(ipaddress.ip_address("127.0.0.1"))


def issue(folder, name):
    """The files of a new signer, and of a certificate that it signed for `name`."""
    signer_key, key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
    signer = x509.Name.from_rfc4514_string(f"CN={folder.name} signer")

    def signed(subject, subject_key, extension):
        now, day = datetime.now(UTC), timedelta(1)
        builder = x509.CertificateBuilder(signer, subject, subject_key.public_key(), 1, now - day, now + day)
        certificate = builder.add_extension(extension, False).sign(signer_key, hashes.SHA256())
        return certificate.public_bytes(serialization.Encoding.PEM)

    folder.mkdir()
    (folder / "ca").write_bytes(signed(signer, signer_key, x509.BasicConstraints(True, None)))
    subject = x509.Name.from_rfc4514_string("CN=askmesh")
    (folder / "cert").write_bytes(signed(subject, key, x509.SubjectAlternativeName([name])))
    (folder / "key").write_bytes(
        key.private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
    )
    return Tls(folder / "cert", folder / "key", folder / "ca")


@pytest.fixture
def use_tls(tmp_path, monkeypatch):
    def use(name=LOOPBACK):
        tls = issue(tmp_path / "ours", name)
        for role in ("cert", "key", "ca"):
            monkeypatch.setenv(f"ASKMESH_TLS_{role.upper()}", str(getattr(tls, role)))
        return tls

    return use


def test_grpc_admits_only_certificates_from_the_signer(use_tls, host, tmp_path):
    ours, theirs = use_tls(), issue(tmp_path / "theirs", LOOPBACK)
    server = host(lambda _: LinkResponse(snapshot="answered"))
    assert server.link(QUESTION).snapshot == "answered"
    with (
        closing(Connection(server.address, None, 30, tls=Tls(theirs.cert, theirs.key, ours.ca))) as stranger,
        pytest.raises(CallError, match="TLS"),
    ):
        stranger.call(LINKER, QUESTION)
    without_certificate = grpc.secure_channel(
        server.address, grpc.ssl_channel_credentials(ours.ca.read_bytes())
    )
    for channel in (without_certificate, grpc.insecure_channel(server.address)):
        with channel:
            assert EntityLinkerStub(channel).Link.future(QUESTION).code() == grpc.StatusCode.UNAVAILABLE


def test_http_needs_a_certificate_for_all_but_the_probes(use_tls, host, tmp_path):
    ours, theirs = use_tls(), issue(tmp_path / "theirs", LOOPBACK)
    server = host()

    def get(path, identity=None):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.load_verify_locations(ours.ca)
        if identity:
            context.load_cert_chain(identity.cert, identity.key)
        return httpx.get(server.url + path, verify=context, trust_env=False).status_code

    assert [get(path) for path in ("/healthz", "/readyz", "/metrics", "/")] == [200, 200, 401, 401]
    assert get("/metrics", ours) == 200
    with pytest.raises(httpx.TransportError):
        get("/metrics", theirs)
    check_exposure(load_settings(host="0.0.0.0"))


def test_a_mesh_of_workers_runs_on_one_certificate(use_tls, serve, inner, cli, monkeypatch):
    use_tls(x509.DNSName("qa.example"))
    refused = cli("serve", "--port=0", "--http-port=0")
    assert refused.returncode == 1 and "ASKMESH_TLS_NAME" in refused.stderr
    monkeypatch.setenv("ASKMESH_TLS_NAME", "qa.example")
    mesh = serve("--workers=2", *inner.options[:2], env={"ASKMESH_LOG_CALLS": "true"})
    workers = [event["address"] for event in mesh.events("ready") if event["service"] == "web"]
    # With no text to read, it is the web service that says so.
    with Client(mesh.address, timeout=60) as client, pytest.raises(NoDataError):
        client.ask("Who?", source="text")
    assert len(set(workers)) == 2
    assert [event["service"] for event in mesh.events("call")] == ["web", "gateway"]


@pytest.mark.parametrize(
    ("variable", "value", "cause"),
    [
        ("ASKMESH_TLS_CA", "", "also needs ASKMESH_TLS_CA"),
        ("ASKMESH_TLS_CA", "missing", "No such file"),
        ("ASKMESH_TLS_KEY", "theirs/key", "to its key"),
        ("ASKMESH_TLS_CERT", "ours/key", "a PEM certificate"),
    ],
)
def test_bad_tls_files_are_named(use_tls, tmp_path, monkeypatch, variable, value, cause):
    use_tls()
    issue(tmp_path / "theirs", LOOPBACK)
    monkeypatch.setenv(variable, value and str(tmp_path / value))
    with pytest.raises(BadInputError, match=cause):
        configured_tls()


def test_secrets_come_from_files_as_people_save_them(tmp_path, monkeypatch, host):
    (tmp_path / "secret").write_bytes(b"\xef\xbb\xbfsesame\r\n")
    for variable in ("ASKMESH_TOKEN_FILE", "ASKMESH_BRAVE_KEY_FILE"):
        monkeypatch.setenv(variable, str(tmp_path / "secret"))
    assert load_settings().brave_key.get_secret_value() == "sesame" not in repr(load_settings())
    server = host()
    assert server.link.future(QUESTION).code() == grpc.StatusCode.UNAUTHENTICATED
    with Client(server.address) as client:
        assert client.info().service == "linker"


@pytest.mark.parametrize(
    ("content", "token", "cause"), [(None, "", "No such file"), ("\n", "", "is empty"), ("a", "b", "Both")]
)
def test_a_secret_that_cannot_be_read_is_never_taken_for_none(tmp_path, monkeypatch, content, token, cause):
    if content:
        (tmp_path / "secret").write_text(content)
    monkeypatch.setenv("ASKMESH_TOKEN_FILE", str(tmp_path / "secret"))
    monkeypatch.setenv("ASKMESH_TOKEN", token)
    with pytest.raises(BadInputError, match=cause):
        load_settings()
