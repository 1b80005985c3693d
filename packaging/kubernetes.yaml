# Tenon beside an application, which calls 127.0.0.1:7411. Only the pod can reach that address.
# Needs Kubernetes 1.29, the image of packaging/Dockerfile, and a Secret named model-keys.
apiVersion: v1
kind: ConfigMap
metadata:
  name: tenon
data:
  tenon.yaml: |
    listen: 127.0.0.1:7411
    metrics: 0.0.0.0:9464
    drain_time: 25s
    agents:
      support:
        provider: openai
        model: gpt-5.2
        instructions: Use tools when account state is needed.
        tools:
          - grpc: 127.0.0.1:50051
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: backend
spec:
  replicas: 2
  selector:
    matchLabels: {app: backend}
  template:
    metadata:
      labels: {app: backend}
    spec:
      # The application's time to stop, plus drain_time.
      terminationGracePeriodSeconds: 60
      # As an init container that keeps running, Tenon starts before the application and stops after it.
      initContainers:
        - name: tenon
          image: tenon:0.1.0
          restartPolicy: Always
          envFrom:
            - secretRef: {name: model-keys}
          ports:
            - {name: metrics, containerPort: 9464}
          startupProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 1
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
          livenessProbe:
            httpGet: {path: /livez, port: metrics}
          resources:
            requests: {cpu: 100m, memory: 64Mi}
            limits: {cpu: "1", memory: 512Mi}
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/tenon, readOnly: true}
            - {name: state, mountPath: /var/lib/tenon}
      containers:
        - name: backend
          image: your-backend:1.0
      volumes:
        - name: config
          configMap: {name: tenon}
        # Lost with the pod. For sessions, pauses or durable runs, set `store` to a postgresql:// URL.
        - name: state
          emptyDir: {}
