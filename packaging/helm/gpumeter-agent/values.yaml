# docs/kubernetes.md says how to install this chart.

# The image that you built from packaging/kubernetes/Dockerfile.
image: gpumeter-agent
imagePullPolicy: ""
imagePullSecrets: []

# A Secret of yours. Its key `server` is the server's URL, and `token` is what
# `gpumeter nodes invite --fleet` prints.
secret: gpumeter
# Whether that Secret also has the certificate of a private CA, as `ca.crt`.
privateCa: false
# Lets `server` be an http:// URL, such as that of a Service in this cluster.
allowPlainHttp: false
# The name by which owners are mapped to tenants, if you bill several clusters.
cluster: ""
# The labels of pods by which usage can be grouped, such as [team, project=example.com/project].
# With any, the agent gets a service account that may `get` pods in every namespace.
labels: []

# nvidia, amd or ascend. For a mixed cluster, install the chart once for each, under different
# release names.
vendor: nvidia
# By default, the label that NVIDIA's or AMD's GPU Operator sets. Ascend has no default.
nodeSelector: {}
tolerations: [{operator: Exists}]
# This class also keeps the OOM killer away.
priorityClassName: system-node-critical
kubeletDir: /var/lib/kubelet

nvidia:
  # `auto` is `nvidia` if the cluster has that RuntimeClass, and otherwise none. Tools that only
  # render the chart, such as Argo CD, cannot see the cluster, so give them the name.
  runtimeClassName: auto
  # NVIDIA's runtime shows MIG slices only to a container with the capability SYS_ADMIN.
  mig: false

# The metrics of this node's own exporter, such as http://$(NODE_IP):9400/metrics.
dcgm: ""
npuExporter: ""

resources:
  requests: {cpu: 10m, memory: 64Mi}
# For a node whose runtime does not give the agent the GPUs' device files.
privileged: false
# These are added to the agent's flags, its environment and its pod.
extraArgs: []
extraEnv: []
extraVolumes: []
extraVolumeMounts: []

# For `helm template`. `helm install` needs the namespace to exist already.
createNamespace: false
