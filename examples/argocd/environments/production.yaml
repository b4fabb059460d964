name: production
version: 1.4.2
storage: 20Gi
