# One Application for each file under environments/.
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: shop
  namespace: argocd
spec:
  goTemplate: true
  goTemplateOptions: [missingkey=error]
  generators:
    - git:
        repoURL: https://example.com/platform.git
        revision: HEAD
        files:
          - path: environments/*.yaml
  template:
    metadata:
      name: shop-{{ .name }}
    spec:
      project: shop
      source:
        repoURL: https://example.com/platform.git
        targetRevision: HEAD
        path: charts/shop
        helm:
          releaseName: shop
          valuesObject:
            image:
              tag: "{{ .version }}"
            storage: "{{ .storage }}"
      destination:
        server: https://kubernetes.default.svc
        namespace: shop-{{ .name }}
      syncPolicy:
        automated:
          prune: true
        syncOptions:
          - CreateNamespace=true
