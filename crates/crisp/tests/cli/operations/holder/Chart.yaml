apiVersion: v2
name: holder
description: A chart that holds rows
version: 1.0.0
