apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: islands
spec:
  rayVersion: "2.61.0"
  # The operator makes the token, in a Secret that has the cluster's name.
  authOptions: {mode: token}
  headGroupSpec:
    # The head runs each job's coordinator, and no islands.
    rayStartParams: {num-cpus: "0"}
    template:
      metadata:
        # app.kubernetes.io/name is the operator's to set: a RayJob's Service selects the head by it.
        labels: {app.kubernetes.io/part-of: fuzzy-islands, app.kubernetes.io/component: head}
        annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict: "false"}
      spec:
        securityContext: &pod-security
          runAsNonRoot: true
          runAsUser: 1000
          runAsGroup: 1000
          fsGroup: 1000
          seccompProfile: {type: RuntimeDefault}
        containers:
          - name: ray-head
            image: fuzzy-islands:0.1.0
            ports:
              - {name: gcs-server, containerPort: 6379}
              - {name: dashboard, containerPort: 8265}
              - {name: islands-metrics, containerPort: 9464}
            envFrom: &settings
              - configMapRef: {name: islands}
              # Storage keys. Leave the Secret out where pods get theirs from the platform.
              - secretRef: {name: islands-storage, optional: true}
            resources:
              requests: {cpu: "2", memory: 8Gi}
              limits: {cpu: "2", memory: 8Gi}
            securityContext: &container-security
              allowPrivilegeEscalation: false
              readOnlyRootFilesystem: true
              capabilities: {drop: [ALL]}
            # Ray writes to /tmp, and compiled kernels go to the home folder.
            volumeMounts: &mounts
              - {name: tmp, mountPath: /tmp}
              - {name: home, mountPath: /home/islands}
        volumes: &volumes
          - {name: tmp, emptyDir: {}}
          - {name: home, emptyDir: {}}
  workerGroupSpecs:
    - groupName: workers
      replicas: 2
      minReplicas: 2
      maxReplicas: 2
      rayStartParams: {}
      template:
        metadata:
          labels: {app.kubernetes.io/part-of: fuzzy-islands, app.kubernetes.io/component: worker}
        spec:
          automountServiceAccountToken: false
          securityContext: *pod-security
          containers:
            - name: ray-worker
              image: fuzzy-islands:0.1.0
              envFrom: *settings
              resources:
                requests: {cpu: "4", memory: 4Gi}
                limits: {cpu: "4", memory: 4Gi}
              securityContext: *container-security
              volumeMounts: *mounts
          volumes: *volumes
