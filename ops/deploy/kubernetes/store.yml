# The shared store, and a job that fills it with the starter knowledge.
# It may be on NFS, where LMDB and locks are unsafe. So snapshots are only copied to and from it,
# and one job writes at a time.
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: tailsieve-store}
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 10Gi}
---
apiVersion: batch/v1
kind: Job
metadata: {name: tailsieve-build}
spec:
  backoffLimit: 2
  podReplacementPolicy: Failed
  template:
    spec:
      restartPolicy: Never
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      initContainers:
        - name: build
          image: tailsieve:0.2.0-starter
          args: [build, --starter, --out, /var/lib/tailsieve/kb, --activate]
          resources:
            requests: {cpu: "1", memory: 2Gi}
          securityContext: &confined
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: store, mountPath: /var/lib/tailsieve}
      containers:
        - name: publish
          image: tailsieve:0.2.0-starter
          args: [snapshots, copy, /var/lib/tailsieve/kb, /mnt/shared/kb]
          resources:
            requests: {cpu: 100m, memory: 128Mi}
          securityContext: *confined
          volumeMounts:
            - {name: store, mountPath: /var/lib/tailsieve, readOnly: true}
            - {name: shared, mountPath: /mnt/shared}
      volumes:
        - {name: store, emptyDir: {}}
        - name: shared
          persistentVolumeClaim: {claimName: tailsieve-store}
