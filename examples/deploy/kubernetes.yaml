# Two replicas, with an inventory from a ConfigMap and a token from a Secret. Set `image` to your own build, then:
#   kubectl create secret generic hostorder --from-literal=token="$(openssl rand -hex 32)"
#   kubectl apply -f examples/deploy/kubernetes.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: hostorder-prod
data:
  hosts.ini: |
    [web]
    web[1:4]

    [db]
    db[1:3]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: hostorder
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {app.kubernetes.io/name: hostorder}
  template:
    metadata:
      labels: {app.kubernetes.io/name: hostorder}
    spec:
      terminationGracePeriodSeconds: 30  # Above --drain-seconds plus --shutdown-seconds.
      automountServiceAccountToken: false
      enableServiceLinks: false  # They would add HOSTORDER_* variables of their own.
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: hostorder}
      containers:
        - name: hostorder
          image: hostorder:0.2.0
          env:
            - {name: HOSTORDER_INVENTORY, value: prod=/inventories/prod}
            - {name: HOSTORDER_TOKEN_FILE, value: /secrets/token}
          ports:
            - {name: http, containerPort: 8080}
          startupProbe:
            httpGet: {path: /health, port: http}
            periodSeconds: 1
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /health, port: http}
            periodSeconds: 10
          readinessProbe:
            httpGet: {path: /ready, port: http}
            periodSeconds: 2
            failureThreshold: 2
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 3Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            # No subPath: such a mount never sees the ConfigMap change.
            - {name: prod, mountPath: /inventories/prod, readOnly: true}
            - {name: token, mountPath: /secrets, readOnly: true}
      volumes:
        - name: prod
          configMap: {name: hostorder-prod}
        - name: token
          secret: {secretName: hostorder, defaultMode: 0440}
---
apiVersion: v1
kind: Service
metadata:
  name: hostorder
spec:
  selector: {app.kubernetes.io/name: hostorder}
  ports:
    - {name: http, port: 8080, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: hostorder
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: hostorder}
