# The switches of two sites that were registered with --namespace sites and the labels role=campus
# and region=europe. An edit here adds, changes or removes devices at that site alone.
apiVersion: v1
kind: ConfigMap
metadata:
  name: amsterdam-inventory
  namespace: sites
data:
  access-01: '{address: access-01.ams.example.com, serial: FOC0000A0AA}'
  core-01: '{address: core-01.ams.example.com, serial: FOC0000A0AB, cohort: c9500}'
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: berlin-inventory
  namespace: sites
data:
  access-01: '{address: access-01.ber.example.com, serial: FOC0000B0AA}'
