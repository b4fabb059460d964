image:
  repository: example.com/shop/api
  tag: ""
storage: 1Gi
