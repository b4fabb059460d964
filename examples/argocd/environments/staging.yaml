name: staging
version: 1.5.0-rc.1
storage: 1Gi
