apiVersion: v2
name: crisp
description: Serves SQL rows as Kubernetes custom resources
type: application
version: 0.1.0
appVersion: 0.1.0
keywords: [apiserver, aggregation, postgresql, mysql, sqlite]
