title: A deployment and its settings
cloud: Kubernetes
about: One setting changes. Its config map is replaced under a new name, which is what makes the pods restart.
program: |
  name: storefront
  runtime: yaml

  variables:
    labels:
      app: storefront

  resources:
    settings:
      type: kubernetes:core/v1:ConfigMap
      properties:
        data:
          LOG_LEVEL: info

    web:
      type: kubernetes:apps/v1:Deployment
      properties:
        spec:
          replicas: 2
          selector:
            matchLabels: ${labels}
          template:
            metadata:
              labels: ${labels}
            spec:
              containers:
                - name: web
                  image: nginx:1.27
                  envFrom:
                    - configMapRef:
                        name: ${settings.metadata.name}

    front-door:
      type: kubernetes:core/v1:Service
      properties:
        spec:
          selector: ${labels}
          ports:
            - port: 80
edits:
  - { find: "LOG_LEVEL: info", replace: "LOG_LEVEL: debug # was info" }
