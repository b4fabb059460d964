apiVersion: v2
name: shop
description: A shop that keeps its orders on a volume
version: 0.1.0
appVersion: 1.4.0
