{{- if not (has .Values.vendor (list "nvidia" "amd" "ascend")) }}
{{- fail (printf "vendor is %q. Set it to nvidia, amd or ascend." .Values.vendor) }}
{{- end }}
{{- if and (eq .Values.vendor "ascend") (not .Values.npuExporter) }}
{{- fail "Set npuExporter to the URL of npu-exporter's metrics, such as http://$(NODE_IP):8082/metrics." }}
{{- end }}
{{- $nvidia := eq .Values.vendor "nvidia" }}
{{- $mig := and $nvidia .Values.nvidia.mig -}}
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: {{ .Release.Name }}
  namespace: {{ .Release.Namespace }}
spec:
  selector:
    matchLabels:
      {{- include "agent.labels" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "agent.labels" . | nindent 8 }}
      {{- if $nvidia }}
      annotations:
        # In the GPU Operator's NRI mode, this takes the place of the runtime class.
        nvidia.cdi.k8s.io/container.agent: management.nvidia.com/gpu=all
      {{- end }}
    spec:
      nodeSelector:
        {{- include "agent.nodeSelector" . | trim | nindent 8 }}
      tolerations:
        {{- toYaml .Values.tolerations | nindent 8 }}
      {{- with .Values.priorityClassName }}
      priorityClassName: {{ . }}
      {{- end }}
      {{- with and $nvidia (include "agent.runtimeClassName" .) }}
      runtimeClassName: {{ . }}
      {{- end }}
      {{- with .Values.imagePullSecrets }}
      imagePullSecrets:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      hostPID: true
      {{- if .Values.labels }}
      serviceAccountName: {{ .Release.Name }}
      {{- end }}
      automountServiceAccountToken: {{ not (empty .Values.labels) }}
      enableServiceLinks: false
      containers:
        - name: agent
          image: {{ .Values.image }}
          {{- with .Values.imagePullPolicy }}
          imagePullPolicy: {{ . }}
          {{- end }}
          args:
            - run
            - --server=$(SERVER)
            - --node=$(NODE)
            - --credential-file=/etc/gpumeter/token
            - --host-root=/host
            - --state-dir=/var/lib/gpumeter-agent
            # An empty value clears the one that the agent saved when it enrolled.
            - --ca-file={{ if .Values.privateCa }}/etc/gpumeter/ca.crt{{ end }}
            - {{ print "--cluster=" .Values.cluster | quote }}
            - {{ print "--dcgm=" .Values.dcgm | quote }}
            - {{ print "--npu-exporter=" .Values.npuExporter | quote }}
            {{- if .Values.labels }}
            - {{ print "--labels=" (join "," .Values.labels) | quote }}
            - --kubernetes-api=https://kubernetes.default.svc
            {{- end }}
            {{- if .Values.allowPlainHttp }}
            - --allow-plain-http
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            - name: SERVER
              valueFrom: {secretKeyRef: {name: {{ .Values.secret }}, key: server}}
            - name: NODE
              valueFrom: {fieldRef: {fieldPath: spec.nodeName}}
            - name: NODE_IP
              valueFrom: {fieldRef: {fieldPath: status.hostIP}}
            {{- if $nvidia }}
            # The agent sees every GPU, and requests none from the scheduler.
            - {name: NVIDIA_VISIBLE_DEVICES, value: all}
            - {name: NVIDIA_DRIVER_CAPABILITIES, value: utility}
            {{- end }}
            {{- if $mig }}
            - {name: NVIDIA_MIG_MONITOR_DEVICES, value: all}
            {{- end }}
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          securityContext:
            runAsUser: 0  # only root can read the kubelet's files
            readOnlyRootFilesystem: true
            {{- if .Values.privileged }}
            privileged: true
            {{- else }}
            capabilities: {drop: [ALL]{{ if $mig }}, add: [SYS_ADMIN]{{ end }}}
            allowPrivilegeEscalation: {{ $mig }}
            seccompProfile: {type: RuntimeDefault}
            {{- end }}
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          volumeMounts:
            - {name: state, mountPath: /var/lib/gpumeter-agent}
            - {name: secret, mountPath: /etc/gpumeter, readOnly: true}
            - {name: proc, mountPath: /host/proc, readOnly: true}
            - {name: sys, mountPath: /host/sys, readOnly: true}
            - {name: passwd, mountPath: /host/etc/passwd, readOnly: true}
            - {name: logs, mountPath: /host/var/log/pods, readOnly: true}
            - {name: devices, mountPath: /host/var/lib/kubelet/device-plugins, readOnly: true}
            - {name: claims, mountPath: /host/var/lib/kubelet/pod-resources, readOnly: true}
            {{- if $nvidia }}
            - {name: driver, mountPath: /host/var/lib/kubelet/plugins/gpu.nvidia.com, readOnly: true}
            {{- end }}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - {name: state, hostPath: {path: /var/lib/gpumeter-agent, type: DirectoryOrCreate}}
        - {name: secret, secret: {secretName: {{ .Values.secret }}, defaultMode: 256}}
        - {name: proc, hostPath: {path: /proc}}
        - {name: sys, hostPath: {path: /sys}}
        - {name: passwd, hostPath: {path: /etc/passwd, type: File}}
        - {name: logs, hostPath: {path: /var/log/pods}}
        # The kubelet keeps this folder here, whatever its root is.
        - {name: devices, hostPath: {path: /var/lib/kubelet/device-plugins}}
        # The pod does not start with a wrong kubeletDir, under which claims would be free.
        - {name: claims, hostPath: {path: {{ .Values.kubeletDir }}/pod-resources, type: Directory}}
        {{- if $nvidia }}
        - name: driver
          hostPath: {path: {{ .Values.kubeletDir }}/plugins/gpu.nvidia.com, type: DirectoryOrCreate}
        {{- end }}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
