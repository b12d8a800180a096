"""A real kube-apiserver, on etcd, judges the manifests. There is no node, so no pod runs."""

import json
import os
import subprocess
from functools import partial

import pytest


@pytest.fixture(scope="module")
def kubectl(daemon, run, free_port, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    store, peer, port = f"http://127.0.0.1:{free_port()}", f"http://127.0.0.1:{free_port()}", free_port()
    key, tokens, config = folder / "accounts.key", folder / "tokens.csv", folder / "kubeconfig"
    run("openssl", "genrsa", "-out", key, "2048")
    token = os.urandom(16).hex()
    tokens.write_text(f"{token},admin,1,system:masters\n")
    config.touch()
    etcd = [
        *("etcd", f"--data-dir={folder}/etcd", f"--initial-cluster=default={peer}"),
        *(f"--listen-client-urls={store}", f"--advertise-client-urls={store}"),
        *(f"--listen-peer-urls={peer}", f"--initial-advertise-peer-urls={peer}"),
    ]
    server = [
        *("kube-apiserver", f"--etcd-servers={store}", f"--cert-dir={folder}", f"--token-auth-file={tokens}"),
        *("--bind-address=127.0.0.1", f"--secure-port={port}", "--advertise-address=127.0.0.1"),
        *("--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.0.0.0/24"),
        *(f"--service-account-key-file={key}", f"--service-account-signing-key-file={key}"),
        # No controller runs to make the default account.
        *("--service-account-issuer=test", "--disable-admission-plugins=ServiceAccount"),
    ]
    client = [
        *("kubectl", f"--kubeconfig={config}", f"--cache-dir={folder}/cache", "--namespace=askmesh"),
        *(f"--server=https://127.0.0.1:{port}", f"--certificate-authority={folder}/apiserver.crt"),
        *(f"--token={token}", "--warnings-as-errors"),
    ]

    def is_ready():
        return subprocess.run([*client, "get", "--raw=/readyz"], capture_output=True).returncode == 0

    with daemon(etcd, (folder / "etcd/member").exists), daemon(server, is_ready):
        yield partial(run, *client)


def stored(kubectl, kind):
    items = json.loads(kubectl("get", kind, "--output=json"))["items"]
    return {item["metadata"]["name"]: item["spec"] for item in items}


@pytest.mark.parametrize("variant", ["base", "gpu"])
def test_the_manifests_and_their_pods_are_accepted(kubectl, variant):
    kubectl("apply", "--validate=strict", f"--kustomize=deploy/kubernetes/{variant}")
    kubectl("create", "job", "--from=cronjob/publish", f"publish-{variant}")
    deployments = stored(kubectl, "deployments")
    assert set(deployments) == {"gateway", "linker", "ranker", "web"}
    assert deployments["ranker"]["strategy"]["rollingUpdate"]["maxUnavailable"] == 0
    ranker = deployments["ranker"]["template"]["spec"]["containers"][0]
    assert (
        ("cuda" in ranker["image"])
        == ("nvidia.com/gpu" in ranker["resources"]["limits"])
        == (variant == "gpu")
    )

    for workload in (*deployments.values(), *stored(kubectl, "jobs").values()):
        pod = {"apiVersion": "v1", "kind": "Pod", "spec": workload["template"]["spec"]}
        pod["metadata"] = {"name": "trial", "labels": workload["template"]["metadata"]["labels"]}
        kubectl("create", "--dry-run=server", "--filename=-", input=json.dumps(pod))
    # The namespace does hold pods to the restricted standard.
    pod["spec"]["containers"][0]["securityContext"] = {}
    with pytest.raises(AssertionError, match="violates PodSecurity"):
        kubectl("create", "--dry-run=server", "--filename=-", input=json.dumps(pod))


def test_the_parts_refer_to_one_another(kubectl):
    """The API server accepts a name that leads nowhere."""
    kubectl("apply", "--kustomize=deploy/kubernetes/base")
    pods = {name: spec["template"] for name, spec in stored(kubectl, "deployments").items()}
    services, claims = stored(kubectl, "services"), stored(kubectl, "persistentvolumeclaims")
    scalers, budgets = stored(kubectl, "horizontalpodautoscalers"), stored(kubectl, "poddisruptionbudgets")
    gateway = {each["name"]: each.get("value") for each in pods["gateway"]["spec"]["containers"][0]["env"]}
    assert {service["type"] for service in services.values()} == {"ClusterIP"}
    for name, pod in pods.items():
        [container] = pod["spec"]["containers"]
        ports = {port["name"]: port["containerPort"] for port in container["ports"]}
        assert (
            services[name]["selector"]
            == budgets[name]["selector"]["matchLabels"]
            == pod["metadata"]["labels"]
        )
        assert {port["name"]: port["targetPort"] for port in services[name]["ports"]} == ports
        assert services[name]["clusterIP"] == "None" and scalers[name]["scaleTargetRef"]["name"] == name
        assert name == "gateway" or gateway[f"ASKMESH_{name.upper()}"] == f"dns:///{name}:{ports['grpc']}"
        assert "ASKMESH_TOKEN" in [each["name"] for each in container["env"]]
        for volume in pod["spec"]["volumes"]:
            assert "emptyDir" in volume or volume["persistentVolumeClaim"]["claimName"] in claims
