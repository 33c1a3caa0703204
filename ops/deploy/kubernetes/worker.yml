# One worker process a pod, so that the probes cover every process.
# It serves from the pod's own copy of the store, since LMDB is unsafe on a network file system.
apiVersion: apps/v1
kind: Deployment
metadata: {name: tailsieve}
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: tailsieve}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    metadata:
      labels: {app.kubernetes.io/name: tailsieve}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9464"
        kubectl.kubernetes.io/default-container: worker
    spec:
      # Services would otherwise set TAILSIEVE_* variables.
      enableServiceLinks: false
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      initContainers:
        - name: fetch
          image: tailsieve:0.2.0
          args: [snapshots, copy, /mnt/shared/kb, /var/lib/tailsieve/kb]
          resources: &small
            requests: {cpu: 100m, memory: 128Mi}
          securityContext: &confined
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts: &stores
            - {name: shared, mountPath: /mnt/shared, readOnly: true}
            - {name: store, mountPath: /var/lib/tailsieve}
        # The volume would hide the image's compiled kernels.
        - name: kernels
          image: tailsieve:0.2.0
          command: [cp, -R, /var/cache/tailsieve/., /mnt/cache]
          resources: *small
          securityContext: *confined
          volumeMounts:
            - {name: cache, mountPath: /mnt/cache}
      containers:
        - name: worker
          image: tailsieve:0.2.0
          args: [run]
          env:
            - {name: TAILSIEVE_BOOTSTRAP_SERVERS, value: "kafka:9092"}
            - {name: TAILSIEVE_TOPIC, value: candidates}
            - {name: TAILSIEVE_SHUTDOWN_TIMEOUT, value: "25"}
          ports:
            - {name: metrics, containerPort: 9464}
          # On another kind of processor than the image was built on, it compiles before the probes open.
          startupProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 10
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 2Gi}
          securityContext: *confined
          volumeMounts:
            - {name: store, mountPath: /var/lib/tailsieve, readOnly: true}
            - {name: cache, mountPath: /var/cache/tailsieve}
            - {name: tmp, mountPath: /tmp}
        - name: follow
          image: tailsieve:0.2.0
          args: [snapshots, copy, /mnt/shared/kb, /var/lib/tailsieve/kb, --every, "30", --keep, "1"]
          resources: *small
          securityContext: *confined
          volumeMounts: *stores
      volumes:
        - name: shared
          persistentVolumeClaim: {claimName: tailsieve-store, readOnly: true}
        - {name: store, emptyDir: {}}
        - {name: cache, emptyDir: {}}
        # Keeps the transactional id when the container restarts.
        - {name: tmp, emptyDir: {}}
---
apiVersion: v1
kind: Service
metadata:
  name: tailsieve
  labels: {app.kubernetes.io/name: tailsieve}
spec:
  clusterIP: None
  # A worker that is not ready still needs scraping.
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: tailsieve}
  ports:
    - {name: metrics, port: 9464, targetPort: metrics}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: tailsieve}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: tailsieve}
