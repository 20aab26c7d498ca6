apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: islands-job
spec:
  # Each retry gets a new cluster, and goes on from the checkpoint in --out.
  entrypoint: islands run /etc/islands/job.toml --out s3://islands/runs/islands-job --address auto --resume
  runtimeEnvYAML: |
    env_vars:
      RAY_JOB_STOP_WAIT_TIME_S: "120"
      # The operator removes the cluster at its deadline with no warning, so the search ends first.
      ISLANDS_DEADLINE_SECONDS: "12600"
      # It also removes a failed job's cluster at once, so a failure waits for Prometheus to see it.
      ISLANDS_SCRAPE_WAIT_SECONDS: "45"
  backoffLimit: 3
  # Of each attempt's four hours, 15 minutes are for the cluster to start and 15 for the front to be written.
  preRunningDeadlineSeconds: 900
  activeDeadlineSeconds: 14400
  shutdownAfterJobFinishes: true
  # Long enough for Prometheus to scrape the final figures.
  ttlSecondsAfterFinished: 120
  submissionMode: K8sJobMode
  submitterPodTemplate:
    metadata:
      labels: {app.kubernetes.io/part-of: fuzzy-islands, app.kubernetes.io/component: submitter}
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: submitter
          image: fuzzy-islands:0.1.0
          resources:
            requests: {cpu: 200m, memory: 256Mi}
            limits: {cpu: "1", memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts: [{name: tmp, mountPath: /tmp}]
      volumes: [{name: tmp, emptyDir: {}}]
  rayClusterSpec: {}  # from the base
