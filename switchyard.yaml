# What `npx switchyard synth` and `npx cdk8s synth` build. Every key but image is optional;
# docs/reference/configuration.md lists them all.
name: switchyard
# No registry serves this name: it suits an archive that you load into the Nodes yourself. Otherwise
# name your repository, run `npx switchyard image --push`, and put what that prints here.
image: dev.local/switchyard:dev
systemNamespace: switchyard-system
deviceNamespaces:
  - switchyard-devices
# The most switches that you expect. Memory limits and the replicas of observe follow from it.
fleetSize: 1000

# The default class keeps events in memory. If Triggers of your own must miss none, use Kafka:
#   class: Kafka
#   kafka: { bootstrapServers: [kafka-bootstrap.kafka:9092] }
broker:
  class: MTChannelBasedBroker
# Only Pods of these namespaces may run on switches.
appNamespaces: []

# As it stands, Switchyard enrolls and observes switches, and can change none. For campaigns, set
# networkManagement.accessMode to readWrite and enableSoftwareUpgrade to true.
gnoi:
  enableSoftwareUpgrade: false

topology:
  workerAccounts:
    appHosting:
      accessMode: readWrite
    networkManagement:
      accessMode: readOnly
  policy:
    fleetSelector:
      matchLabels:
        topology.cisco.vk/managed: 'true'
    requiredTopologyKeys:
      - topology.kubernetes.io/region
      - topology.kubernetes.io/zone
    projectedTopologyKeys:
      - topology.kubernetes.io/region
      - topology.kubernetes.io/zone
    # A campaign may tighten these budgets, and never loosen them.
    globalMaxConcurrentTransfers: 1
    globalMaxUnavailable: 1
    domainMaxConcurrentTransfers:
      topology.kubernetes.io/region: 1
    domainMaxUnavailable:
      topology.kubernetes.io/zone: 1
