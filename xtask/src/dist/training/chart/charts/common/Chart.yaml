apiVersion: v2
name: common
type: library
version: 1.2.0
