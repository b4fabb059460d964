apiVersion: v2
name: platform
description: A chart that does what large public charts do, for profiling
version: 1.0.0
appVersion: "2.7.1"
kubeVersion: ">=1.25.0-0"
dependencies:
  - name: common
    version: 1.x.x
