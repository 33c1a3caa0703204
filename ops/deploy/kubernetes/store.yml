# The snapshot store, and a job that fills it with the starter knowledge.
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
  template:
    spec:
      restartPolicy: Never
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: build
          image: tailsieve:0.1.0-starter
          args: [build, --starter, --out, /var/lib/tailsieve/kb, --activate]
          resources:
            requests: {cpu: "1", memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: store, mountPath: /var/lib/tailsieve}
      volumes:
        - name: store
          persistentVolumeClaim: {claimName: tailsieve-store}
