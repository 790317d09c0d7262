"""What the charts render, as far as a real API server can check it with no node."""

import pytest

from cluster import kubectl, run
from product import ROOT

CHARTS = ROOT / "packaging/helm"
MANIFESTS = ROOT / "packaging/kubernetes"


def test_the_manifests_are_what_the_charts_render(network, tmp_path):
    run(CHARTS / "render", tmp_path)
    for name in "gpumeter-agent.yaml", "gpumeter-server.yaml":
        assert (MANIFESTS / name).read_text() == (tmp_path / name).read_text(), \
            "run `packaging/helm/render packaging/kubernetes`"


@pytest.mark.parametrize("chart, values, expected", [
    ("gpumeter-agent", "vendor=amd,privateCa=true", "amd-gpu"),
    ("gpumeter-agent", "labels={team,project=a.example/p}", "--labels=team,project=a.example/p"),
    ("gpumeter-agent", "vendor=ascend,npuExporter=http://$(NODE_IP):8082,nodeSelector.npu=true",
     'npu: "true"'),
    ("gpumeter-agent", "privileged=true,kubeletDir=/data/kubelet,imagePullSecrets[0].name=pull",
     "/data/kubelet/pod-resources"),
    ("gpumeter", "serviceAccountName=hook,nodeSelector.role=web,extraArgs[0]=--connections=9",
     "--connections=9"),
    ("gpumeter", "ingress.host=a.example,ingress.className=nginx,ingress.annotations.a=b,"
     "ingress.tlsSecret=tls", "secretName: tls"),
])
def test_other_values_give_valid_objects(control_plane, chart, values, expected):
    run("helm", "lint", "--strict", CHARTS / chart, "--set", values)
    objects = run("helm", "template", chart, CHARTS / chart, "--set", values)
    assert expected in objects
    kubectl("create", "--dry-run=server", "--validate=strict", "--filename", "-", stdin=objects)


@pytest.mark.parametrize("values, advice", [
    ("vendor=intel", "nvidia, amd or ascend"), ("vendor=ascend", "Set npuExporter"),
    ("vendor=ascend,npuExporter=a", "Set nodeSelector"),
])
def test_wrong_values_get_advice(network, values, advice):
    assert advice in run("helm", "template", CHARTS / "gpumeter-agent", "--set", values,
                         check=False).stderr
