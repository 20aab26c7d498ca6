- {op: add, path: /spec/enableInTreeAutoscaling, value: true}
- op: add
  path: /spec/autoscalerOptions
  value:
    version: v2
    idleTimeoutSeconds: 300
    resources:
      requests: {cpu: 500m, memory: 512Mi}
      limits: {cpu: 500m, memory: 512Mi}
    # The operator adds this container to the head, whose pod would be refused without these.
    securityContext:
      allowPrivilegeEscalation: false
      readOnlyRootFilesystem: true
      capabilities: {drop: [ALL]}
    volumeMounts: [{name: tmp, mountPath: /tmp}, {name: home, mountPath: /home/islands}]
- {op: replace, path: /spec/workerGroupSpecs/0/replicas, value: 0}
- {op: replace, path: /spec/workerGroupSpecs/0/minReplicas, value: 0}
- {op: replace, path: /spec/workerGroupSpecs/0/maxReplicas, value: 16}
