asyncapi: 3.0.0
id: urn:dev:switchyard
info:
  title: Switchyard
  version: 0.2.0
  description: CloudEvents 1.0 over HTTP, in binary mode. Written by `npm run docs`.
defaultContentType: application/json
servers:
  ingress:
    host: broker-ingress.knative-eventing.svc.cluster.local
    protocol: http
channels:
  broker:
    address: /switchyard-system/switchyard
    description: The Knative Broker. A Trigger delivers from it.
    messages:
      dev.switchyard.device.bound.v1:
        name: dev.switchyard.device.bound.v1
        summary: A Node was created or adopted for the device.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.device.bound.v1
        payload:
          type: object
          properties:
            nodeName:
              type: string
            nodeUID:
              type: string
            adopted:
              type: boolean
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - nodeName
            - nodeUID
            - adopted
            - object
      dev.switchyard.device.enrolled.v1:
        name: dev.switchyard.device.enrolled.v1
        summary: The identity and topology agree, and the guard has lifted.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.device.enrolled.v1
        payload:
          type: object
          properties:
            nodeName:
              type: string
            physicalIdentity:
              type: string
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - nodeName
            - physicalIdentity
            - object
      dev.switchyard.device.blocked.v1:
        name: dev.switchyard.device.blocked.v1
        summary: The device cannot enroll, or its Node is guarded again.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.device.blocked.v1
        payload:
          type: object
          properties:
            reason:
              type: string
            message:
              type: string
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - reason
            - message
            - object
      dev.switchyard.device.reclassified.v1:
        name: dev.switchyard.device.reclassified.v1
        summary: An approved change of topology took effect.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.device.reclassified.v1
        payload:
          type: object
          properties:
            from:
              type: object
              propertyNames:
                type: string
              additionalProperties:
                type: string
            to:
              type: object
              propertyNames:
                type: string
              additionalProperties:
                type: string
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - from
            - to
            - object
      dev.switchyard.device.unreachable.v1:
        name: dev.switchyard.device.unreachable.v1
        summary: An enrolled switch can no longer be read.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.device.unreachable.v1
        payload:
          type: object
          properties:
            reason:
              type: string
            message:
              type: string
            planned:
              description: A planned reboot explains it. If the silence outlasts that, the
                fact comes again with false.
              type: boolean
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - reason
            - message
            - object
      dev.switchyard.device.reachable.v1:
        name: dev.switchyard.device.reachable.v1
        summary: It can be read again.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.device.reachable.v1
        payload:
          type: object
          properties:
            softwareVersion:
              type: string
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - object
      dev.switchyard.device.cut-off.v1:
        name: dev.switchyard.device.cut-off.v1
        summary: A planned reboot of another switch has taken its path away.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.device.cut-off.v1
        payload:
          type: object
          properties:
            by:
              type: array
              items:
                type: string
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - by
            - object
      dev.switchyard.device.recabled.v1:
        name: dev.switchyard.device.recabled.v1
        summary: A link has joined its baseline, or has left it for good.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.device.recabled.v1
        payload:
          type: object
          properties:
            added:
              type: array
              items:
                type: string
            removed:
              type: array
              items:
                type: string
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - added
            - removed
            - object
      dev.switchyard.device.outage-approved.v1:
        name: dev.switchyard.device.outage-approved.v1
        summary: A person allowed its next reboot to cut off other switches.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.device.outage-approved.v1
        payload:
          type: object
          properties:
            approvedBy:
              type: string
            reason:
              type: string
            until:
              type: string
            cutsOff:
              type: array
              items:
                type: string
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - approvedBy
            - reason
            - until
            - cutsOff
            - object
      dev.switchyard.device.degraded.v1:
        name: dev.switchyard.device.degraded.v1
        summary: The switch lacks part of its baseline, and counts as down.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.device.degraded.v1
        payload:
          type: object
          properties:
            missing:
              type: string
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - missing
            - object
      dev.switchyard.device.restored.v1:
        name: dev.switchyard.device.restored.v1
        summary: Its baseline has returned.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.device.restored.v1
        payload:
          type: object
          properties:
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - object
      dev.switchyard.device.accepted.v1:
        name: dev.switchyard.device.accepted.v1
        summary: A person accepted its state as the new baseline.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.device.accepted.v1
        payload:
          type: object
          properties:
            acceptedBy:
              type: string
            acceptedAt:
              type: string
            reason:
              type: string
            missing:
              type: string
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - acceptedBy
            - acceptedAt
            - reason
            - missing
            - object
      dev.switchyard.device.outage-recorded.v1:
        name: dev.switchyard.device.outage-recorded.v1
        summary: A person recorded a known outage.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.device.outage-recorded.v1
        payload:
          type: object
          properties:
            recordedBy:
              type: string
            reason:
              type: string
            until:
              type: string
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - recordedBy
            - reason
            - until
            - object
      dev.switchyard.device.outage-ended.v1:
        name: dev.switchyard.device.outage-ended.v1
        summary: The known outage has expired, or was ended.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.device.outage-ended.v1
        payload:
          type: object
          properties:
            endedBy:
              type: string
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - object
      dev.switchyard.device.left.v1:
        name: dev.switchyard.device.left.v1
        summary: The fleet selector no longer matches the device.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.device.left.v1
        payload:
          type: object
          properties:
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - object
      dev.switchyard.device.handed-off.v1:
        name: dev.switchyard.device.handed-off.v1
        summary: The Node was released, intact, to another controller.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.device.handed-off.v1
        payload:
          type: object
          properties:
            nodeName:
              type: string
            nodeUID:
              type: string
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - nodeName
            - nodeUID
            - object
      dev.switchyard.device.removed.v1:
        name: dev.switchyard.device.removed.v1
        summary: The device is being deleted, with its Node.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.device.removed.v1
        payload:
          type: object
          properties:
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - object
      dev.switchyard.campaign.planned.v1:
        name: dev.switchyard.campaign.planned.v1
        summary: The plan is frozen and awaits approval.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.campaign.planned.v1
        payload:
          type: object
          properties:
            planHash:
              type: string
            targets:
              type: integer
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - planHash
            - targets
            - object
      dev.switchyard.campaign.approved.v1:
        name: dev.switchyard.campaign.approved.v1
        summary: Someone approved the frozen plan.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.campaign.approved.v1
        payload:
          type: object
          properties:
            planHash:
              type: string
            approvedBy:
              type: string
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - planHash
            - approvedBy
            - object
      dev.switchyard.campaign.blocked.v1:
        name: dev.switchyard.campaign.blocked.v1
        summary: Something that a person must mend holds the campaign up.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.campaign.blocked.v1
        payload:
          type: object
          properties:
            reason:
              type: string
            message:
              type: string
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - reason
            - message
            - object
      dev.switchyard.campaign.canaries-passed.v1:
        name: dev.switchyard.campaign.canaries-passed.v1
        summary: Every canary has upgraded and soaked.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.campaign.canaries-passed.v1
        payload:
          type: object
          properties:
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - object
      dev.switchyard.campaign.gate-waiting.v1:
        name: dev.switchyard.campaign.gate-waiting.v1
        summary: The next wave waits for the gate to release it.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.campaign.gate-waiting.v1
        payload:
          type: object
          properties:
            wave:
              type: integer
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - wave
            - object
      dev.switchyard.campaign.prepared.v1:
        name: dev.switchyard.campaign.prepared.v1
        summary: Every switch holds the image, and the reboots await approval.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.campaign.prepared.v1
        payload:
          type: object
          properties:
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - object
      dev.switchyard.campaign.reopened.v1:
        name: dev.switchyard.campaign.reopened.v1
        summary: Its failed switches were retried or skipped, and work goes on.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.campaign.reopened.v1
        payload:
          type: object
          properties:
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - object
      dev.switchyard.campaign.paused.v1:
        name: dev.switchyard.campaign.paused.v1
        summary: Nothing runs until a resume.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.campaign.paused.v1
        payload:
          type: object
          properties:
            requestedBy:
              type: string
            reason:
              type: string
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - object
      dev.switchyard.campaign.resumed.v1:
        name: dev.switchyard.campaign.resumed.v1
        summary: Work goes on after a pause.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.campaign.resumed.v1
        payload:
          type: object
          properties:
            requestedBy:
              type: string
            reason:
              type: string
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - object
      dev.switchyard.campaign.cancelling.v1:
        name: dev.switchyard.campaign.cancelling.v1
        summary: Nothing new starts. Claimed work is watched to its end.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.campaign.cancelling.v1
        payload:
          type: object
          properties:
            requestedBy:
              type: string
            reason:
              type: string
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - object
      dev.switchyard.campaign.cancelled.v1:
        name: dev.switchyard.campaign.cancelled.v1
        summary: Every upgrade has settled after a cancel.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.campaign.cancelled.v1
        payload:
          type: object
          properties:
            succeeded:
              type: integer
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - succeeded
            - object
      dev.switchyard.campaign.succeeded.v1:
        name: dev.switchyard.campaign.succeeded.v1
        summary: Every target runs the version.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.campaign.succeeded.v1
        payload:
          type: object
          properties:
            succeeded:
              type: integer
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - succeeded
            - object
      dev.switchyard.campaign.failed.v1:
        name: dev.switchyard.campaign.failed.v1
        summary: Planning or an upgrade failed.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.campaign.failed.v1
        payload:
          type: object
          properties:
            reason:
              type: string
            message:
              type: string
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - reason
            - message
            - object
      dev.switchyard.upgrade.granted.v1:
        name: dev.switchyard.upgrade.granted.v1
        summary: The ledger granted a transfer or unavailability slot.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.upgrade.granted.v1
        payload:
          type: object
          properties:
            slot:
              type: string
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - slot
            - object
      dev.switchyard.upgrade.revoked.v1:
        name: dev.switchyard.upgrade.revoked.v1
        summary: The ledger took back a slot that nothing had claimed.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.upgrade.revoked.v1
        payload:
          type: object
          properties:
            reason:
              type: string
            message:
              type: string
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - reason
            - message
            - object
      dev.switchyard.upgrade.transfer-requested.v1:
        name: dev.switchyard.upgrade.transfer-requested.v1
        summary: The switch is ready for the image, and waits for a transfer Job.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.upgrade.transfer-requested.v1
        payload:
          type: object
          properties:
            runningVersion:
              type: string
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - runningVersion
            - object
      dev.switchyard.upgrade.transfer-started.v1:
        name: dev.switchyard.upgrade.transfer-started.v1
        summary: A Job claimed the transfer.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.upgrade.transfer-started.v1
        payload:
          type: object
          properties:
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - object
      dev.switchyard.upgrade.removing-images.v1:
        name: dev.switchyard.upgrade.removing-images.v1
        summary: Flash is short, and the inactive images are about to be removed, as the
          plan allows.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.upgrade.removing-images.v1
        payload:
          type: object
          properties:
            versions:
              type: array
              items:
                type: string
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - versions
            - object
      dev.switchyard.upgrade.images-removed.v1:
        name: dev.switchyard.upgrade.images-removed.v1
        summary: The switch no longer lists these images.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.upgrade.images-removed.v1
        payload:
          type: object
          properties:
            versions:
              type: array
              items:
                type: string
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - versions
            - object
      dev.switchyard.upgrade.staged.v1:
        name: dev.switchyard.upgrade.staged.v1
        summary: The switch holds the image.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.upgrade.staged.v1
        payload:
          type: object
          properties:
            version:
              type: string
            transferred:
              type: boolean
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - version
            - transferred
            - object
      dev.switchyard.upgrade.blocked.v1:
        name: dev.switchyard.upgrade.blocked.v1
        summary: A step before Activate failed, and will be tried again.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.upgrade.blocked.v1
        payload:
          type: object
          properties:
            reason:
              type: string
            message:
              type: string
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - reason
            - message
            - object
      dev.switchyard.upgrade.configuration-saved.v1:
        name: dev.switchyard.upgrade.configuration-saved.v1
        summary: The running configuration was saved, as the plan allows.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.upgrade.configuration-saved.v1
        payload:
          type: object
          properties:
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - object
      dev.switchyard.upgrade.activating.v1:
        name: dev.switchyard.upgrade.activating.v1
        summary: Activate is about to be sent. The switch will reboot.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.upgrade.activating.v1
        payload:
          type: object
          properties:
            version:
              type: string
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - version
            - object
      dev.switchyard.upgrade.rebooting.v1:
        name: dev.switchyard.upgrade.rebooting.v1
        summary: The switch stopped answering after Activate.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.upgrade.rebooting.v1
        payload:
          type: object
          properties:
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - object
      dev.switchyard.upgrade.verifying.v1:
        name: dev.switchyard.upgrade.verifying.v1
        summary: The switch is back on the target version, and its network is not yet.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.upgrade.verifying.v1
        payload:
          type: object
          properties:
            version:
              type: string
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - version
            - object
      dev.switchyard.upgrade.configuration-changed.v1:
        name: dev.switchyard.upgrade.configuration-changed.v1
        summary: These sections of the configuration differ since the reboot.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.upgrade.configuration-changed.v1
        payload:
          type: object
          properties:
            changed:
              type: array
              items:
                type: string
            dropped:
              type: array
              items:
                type: string
            added:
              type: array
              items:
                type: string
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - changed
            - dropped
            - added
            - object
      dev.switchyard.upgrade.rolling-back.v1:
        name: dev.switchyard.upgrade.rolling-back.v1
        summary: The switch returned unsound, and the previous version is about to be
          activated.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.upgrade.rolling-back.v1
        payload:
          type: object
          properties:
            version:
              type: string
            reason:
              type: string
            message:
              type: string
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - version
            - reason
            - message
            - object
      dev.switchyard.upgrade.rolled-back.v1:
        name: dev.switchyard.upgrade.rolled-back.v1
        summary: The switch runs its previous version again.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.upgrade.rolled-back.v1
        payload:
          type: object
          properties:
            version:
              type: string
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - version
            - object
      dev.switchyard.upgrade.succeeded.v1:
        name: dev.switchyard.upgrade.succeeded.v1
        summary: The switch runs the target version.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.upgrade.succeeded.v1
        payload:
          type: object
          properties:
            version:
              type: string
            rebooted:
              type: boolean
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - version
            - rebooted
            - object
      dev.switchyard.upgrade.failed.v1:
        name: dev.switchyard.upgrade.failed.v1
        summary: The switch did not return sound on the target version.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.upgrade.failed.v1
        payload:
          type: object
          properties:
            reason:
              type: string
            message:
              type: string
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - reason
            - message
            - object
      dev.switchyard.upgrade.cancelled.v1:
        name: dev.switchyard.upgrade.cancelled.v1
        summary: The campaign was cancelled before this switch rebooted.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.upgrade.cancelled.v1
        payload:
          type: object
          properties:
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - object
      dev.switchyard.upgrade.left-alone.v1:
        name: dev.switchyard.upgrade.left-alone.v1
        summary: The switch runs a later version than the target, and the plan shows no
          downgrade from it.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.upgrade.left-alone.v1
        payload:
          type: object
          properties:
            version:
              type: string
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - version
            - object
      dev.switchyard.upgrade.recovered.v1:
        name: dev.switchyard.upgrade.recovered.v1
        summary: A person retried, skipped or settled the upgrade.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.upgrade.recovered.v1
        payload:
          type: object
          properties:
            action:
              type: string
            requestedBy:
              type: string
            reason:
              type: string
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - action
            - requestedBy
            - reason
            - object
      dev.switchyard.upgrade.settled.v1:
        name: dev.switchyard.upgrade.settled.v1
        summary: The slot and the topology lock are released.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.upgrade.settled.v1
        payload:
          type: object
          properties:
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - object
      dev.switchyard.drain.started.v1:
        name: dev.switchyard.drain.started.v1
        summary: Every Pod on the switch's Node may be drained.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.drain.started.v1
        payload:
          type: object
          properties:
            pods:
              type: integer
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - pods
            - object
      dev.switchyard.drain.pod-evicted.v1:
        name: dev.switchyard.drain.pod-evicted.v1
        summary: A Pod is terminating.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.drain.pod-evicted.v1
        payload:
          type: object
          properties:
            namespace:
              type: string
            pod:
              type: string
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - namespace
            - pod
            - object
      dev.switchyard.drain.pod-removed.v1:
        name: dev.switchyard.drain.pod-removed.v1
        summary: A new inventory no longer has the Pod's applications.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.drain.pod-removed.v1
        payload:
          type: object
          properties:
            namespace:
              type: string
            pod:
              type: string
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - namespace
            - pod
            - object
      dev.switchyard.drain.pod-replaced.v1:
        name: dev.switchyard.drain.pod-replaced.v1
        summary: The Pod is gone, and its workload's replicas are ready.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.drain.pod-replaced.v1
        payload:
          type: object
          properties:
            namespace:
              type: string
            pod:
              type: string
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - namespace
            - pod
            - object
      dev.switchyard.drain.promoted.v1:
        name: dev.switchyard.drain.promoted.v1
        summary: The switch hosts nothing, and may reboot.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.drain.promoted.v1
        payload:
          type: object
          properties:
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - object
      dev.switchyard.drain.abandoned.v1:
        name: dev.switchyard.drain.abandoned.v1
        summary: The drain stopped short of a reboot.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.drain.abandoned.v1
        payload:
          type: object
          properties:
            reason:
              type: string
            message:
              type: string
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - reason
            - message
            - object
      dev.switchyard.drain.settled.v1:
        name: dev.switchyard.drain.settled.v1
        summary: The drain's markers and cordon are lifted.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.drain.settled.v1
        payload:
          type: object
          properties:
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - object
      dev.switchyard.freeze.declared.v1:
        name: dev.switchyard.freeze.declared.v1
        summary: A person set a freeze, or changed one.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.freeze.declared.v1
        payload:
          type: object
          properties:
            requestedBy:
              type: string
            reason:
              type: string
            from:
              type: string
            until:
              type: string
            deviceSelector:
              type: string
            deviceNamespace:
              type: string
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - requestedBy
            - reason
            - until
            - object
      dev.switchyard.freeze.started.v1:
        name: dev.switchyard.freeze.started.v1
        summary: The freeze has begun.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.freeze.started.v1
        payload:
          type: object
          properties:
            until:
              type: string
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - until
            - object
      dev.switchyard.freeze.ended.v1:
        name: dev.switchyard.freeze.ended.v1
        summary: The freeze has run out, or a person has lifted it.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.freeze.ended.v1
        payload:
          type: object
          properties:
            liftedBy:
              type: string
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - object
      dev.switchyard.trust.finding.v1:
        name: dev.switchyard.trust.finding.v1
        summary: A RoleBinding grants something forbidden, and the device namespace is
          closed.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.trust.finding.v1
        payload:
          type: object
          properties:
            reason:
              type: string
            binding:
              type: string
              description: The RoleBinding, as namespace/name.
            subject:
              type: string
            role:
              type: string
            rule:
              description: The rule at fault, unless the binding itself is.
              type: string
            message:
              type: string
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - reason
            - binding
            - subject
            - role
            - message
            - object
      dev.switchyard.trust.altered.v1:
        name: dev.switchyard.trust.altered.v1
        summary: An admission policy or a fixed role is not as released, and every
          namespace is closed.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.trust.altered.v1
        payload:
          type: object
          properties:
            reason:
              type: string
            message:
              type: string
            altered:
              type: string
              description: Its kind and name.
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - reason
            - message
            - altered
            - object
      dev.switchyard.trust.cleared.v1:
        name: dev.switchyard.trust.cleared.v1
        summary: The audit passes again.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.trust.cleared.v1
        payload:
          type: object
          properties:
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - object
      dev.switchyard.trust.access-withdrawn.v1:
        name: dev.switchyard.trust.access-withdrawn.v1
        summary: The workers can no longer change a switch.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.trust.access-withdrawn.v1
        payload:
          type: object
          properties:
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - object
      dev.switchyard.trust.access-bound.v1:
        name: dev.switchyard.trust.access-bound.v1
        summary: The workers are bound as their profiles say.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.trust.access-bound.v1
        payload:
          type: object
          properties:
            granted:
              type: object
              propertyNames:
                type: string
              additionalProperties:
                type: string
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - granted
            - object
      dev.switchyard.onboarding.phase-changed.v1:
        name: dev.switchyard.onboarding.phase-changed.v1
        summary: A Device has entered another phase.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.onboarding.phase-changed.v1
        payload:
          type: object
          properties:
            from:
              type: string
              enum:
                - Pending
                - Provisioning
                - Provisioned
                - Running
                - Failed
            to:
              type: string
              enum:
                - Pending
                - Provisioning
                - Provisioned
                - Running
                - Failed
            reason:
              type: string
            message:
              type: string
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - from
            - to
            - reason
            - message
            - object
      dev.switchyard.onboarding.provisioning.v1:
        name: dev.switchyard.onboarding.provisioning.v1
        summary: Its boot script has made a report.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.onboarding.provisioning.v1
        payload:
          type: object
          properties:
            status:
              type: string
            message:
              type: string
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - status
            - message
            - object
      dev.switchyard.onboarding.maintenance-started.v1:
        name: dev.switchyard.onboarding.maintenance-started.v1
        summary: A reboot or reset is being sent.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.onboarding.maintenance-started.v1
        payload:
          type: object
          properties:
            action:
              type: string
            serialNumber:
              type: string
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - action
            - serialNumber
            - object
      dev.switchyard.onboarding.maintenance-done.v1:
        name: dev.switchyard.onboarding.maintenance-done.v1
        summary: A maintenance action has succeeded.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.onboarding.maintenance-done.v1
        payload:
          type: object
          properties:
            action:
              type: string
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - action
            - object
      dev.switchyard.onboarding.maintenance-failed.v1:
        name: dev.switchyard.onboarding.maintenance-failed.v1
        summary: The action is unknown or was refused, or nobody knows what came of it.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.onboarding.maintenance-failed.v1
        payload:
          type: object
          properties:
            action:
              type: string
            reason:
              type: string
            message:
              type: string
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - action
            - reason
            - message
            - object
      dev.switchyard.onboarding.enrolled.v1:
        name: dev.switchyard.onboarding.enrolled.v1
        summary: The Device has a CiscoDevice.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.onboarding.enrolled.v1
        payload:
          type: object
          properties:
            physicalIdentity:
              type: string
            ciscoDeviceUID:
              type: string
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - physicalIdentity
            - ciscoDeviceUID
            - object
      dev.switchyard.site.connected.v1:
        name: dev.switchyard.site.connected.v1
        summary: A site answers, for the first time or again.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.site.connected.v1
        payload:
          type: object
          properties:
            version:
              type: string
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - object
      dev.switchyard.site.down.v1:
        name: dev.switchyard.site.down.v1
        summary: A site has failed its checks up to the threshold.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.site.down.v1
        payload:
          type: object
          properties:
            reason:
              type: string
            message:
              type: string
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - reason
            - message
            - object
      dev.switchyard.site.token-renewed.v1:
        name: dev.switchyard.site.token-renewed.v1
        summary: A new token was stored or, in pull mode, left for the site's agent.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.site.token-renewed.v1
        payload:
          type: object
          properties:
            expiresAt:
              type: string
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - object
      dev.switchyard.site.renewal-failed.v1:
        name: dev.switchyard.site.renewal-failed.v1
        summary: A token that is due cannot be renewed.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.site.renewal-failed.v1
        payload:
          type: object
          properties:
            reason:
              type: string
            message:
              type: string
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - reason
            - message
            - object
      dev.switchyard.site.token-expiring.v1:
        name: dev.switchyard.site.token-expiring.v1
        summary: The token in use is about to expire.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.site.token-expiring.v1
        payload:
          type: object
          properties:
            expiresAt:
              type: string
            message:
              type: string
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - expiresAt
            - message
            - object
      dev.switchyard.profile.provisioned.v1:
        name: dev.switchyard.profile.provisioned.v1
        summary: A profile's content is in place on a site.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.profile.provisioned.v1
        payload:
          type: object
          properties:
            profileKind:
              type: string
            profile:
              type: string
            cluster:
              type: string
            hash:
              type: string
            objects:
              type: integer
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - profileKind
            - profile
            - cluster
            - hash
            - objects
            - object
      dev.switchyard.profile.failed.v1:
        name: dev.switchyard.profile.failed.v1
        summary: A profile cannot be deployed to a site, or withdrawn.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.profile.failed.v1
        payload:
          type: object
          properties:
            profileKind:
              type: string
            profile:
              type: string
            cluster:
              type: string
            reason:
              type: string
            message:
              type: string
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - profileKind
            - profile
            - cluster
            - reason
            - message
            - object
      dev.switchyard.profile.withdrawn.v1:
        name: dev.switchyard.profile.withdrawn.v1
        summary: A profile no longer applies to a site.
        traits:
          - $ref: '#/components/messageTraits/fact'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.profile.withdrawn.v1
        payload:
          type: object
          properties:
            profileKind:
              type: string
            profile:
              type: string
            cluster:
              type: string
            left:
              type: boolean
            object:
              type: object
              properties:
                apiVersion:
                  type: string
                kind:
                  type: string
                namespace:
                  type: string
                name:
                  type: string
                uid:
                  type: string
              required:
                - apiVersion
                - kind
                - name
                - uid
          required:
            - profileKind
            - profile
            - cluster
            - left
            - object
      dev.switchyard.resource.configmap.created.v1:
        name: dev.switchyard.resource.configmap.created.v1
        summary: The ConfigMap was created, or listed by a bridge that has just started.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.configmap.created.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.configmap.updated.v1:
        name: dev.switchyard.resource.configmap.updated.v1
        summary: The ConfigMap changed in a part that some function reads.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.configmap.updated.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.configmap.deleted.v1:
        name: dev.switchyard.resource.configmap.deleted.v1
        summary: The ConfigMap was deleted.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.configmap.deleted.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.configmap.due.v1:
        name: dev.switchyard.resource.configmap.due.v1
        summary: The ConfigMap is due for a second look.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.configmap.due.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.ciscodevice.created.v1:
        name: dev.switchyard.resource.ciscodevice.created.v1
        summary: The CiscoDevice was created, or listed by a bridge that has just
          started.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.ciscodevice.created.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.ciscodevice.updated.v1:
        name: dev.switchyard.resource.ciscodevice.updated.v1
        summary: The CiscoDevice changed in a part that some function reads.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.ciscodevice.updated.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.ciscodevice.deleted.v1:
        name: dev.switchyard.resource.ciscodevice.deleted.v1
        summary: The CiscoDevice was deleted.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.ciscodevice.deleted.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.ciscodevice.due.v1:
        name: dev.switchyard.resource.ciscodevice.due.v1
        summary: The CiscoDevice is due for a second look.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.ciscodevice.due.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.node.created.v1:
        name: dev.switchyard.resource.node.created.v1
        summary: The Node was created, or listed by a bridge that has just started.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.node.created.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.node.updated.v1:
        name: dev.switchyard.resource.node.updated.v1
        summary: The Node changed in a part that some function reads.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.node.updated.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.node.deleted.v1:
        name: dev.switchyard.resource.node.deleted.v1
        summary: The Node was deleted.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.node.deleted.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.node.due.v1:
        name: dev.switchyard.resource.node.due.v1
        summary: The Node is due for a second look.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.node.due.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.pod.created.v1:
        name: dev.switchyard.resource.pod.created.v1
        summary: The Pod was created, or listed by a bridge that has just started.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.pod.created.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.pod.updated.v1:
        name: dev.switchyard.resource.pod.updated.v1
        summary: The Pod changed in a part that some function reads.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.pod.updated.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.pod.deleted.v1:
        name: dev.switchyard.resource.pod.deleted.v1
        summary: The Pod was deleted.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.pod.deleted.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.pod.due.v1:
        name: dev.switchyard.resource.pod.due.v1
        summary: The Pod is due for a second look.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.pod.due.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.namespace.created.v1:
        name: dev.switchyard.resource.namespace.created.v1
        summary: The Namespace was created, or listed by a bridge that has just started.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.namespace.created.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.namespace.updated.v1:
        name: dev.switchyard.resource.namespace.updated.v1
        summary: The Namespace changed in a part that some function reads.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.namespace.updated.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.namespace.deleted.v1:
        name: dev.switchyard.resource.namespace.deleted.v1
        summary: The Namespace was deleted.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.namespace.deleted.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.namespace.due.v1:
        name: dev.switchyard.resource.namespace.due.v1
        summary: The Namespace is due for a second look.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.namespace.due.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.lease.created.v1:
        name: dev.switchyard.resource.lease.created.v1
        summary: The Lease was created, or listed by a bridge that has just started.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.lease.created.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.lease.updated.v1:
        name: dev.switchyard.resource.lease.updated.v1
        summary: The Lease changed in a part that some function reads.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.lease.updated.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.lease.deleted.v1:
        name: dev.switchyard.resource.lease.deleted.v1
        summary: The Lease was deleted.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.lease.deleted.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.lease.due.v1:
        name: dev.switchyard.resource.lease.due.v1
        summary: The Lease is due for a second look.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.lease.due.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.lease.expired.v1:
        name: dev.switchyard.resource.lease.expired.v1
        summary: The Lease ran out.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.lease.expired.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.iosxesoftwarerollout.created.v1:
        name: dev.switchyard.resource.iosxesoftwarerollout.created.v1
        summary: The IOSXESoftwareRollout was created, or listed by a bridge that has
          just started.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.iosxesoftwarerollout.created.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.iosxesoftwarerollout.updated.v1:
        name: dev.switchyard.resource.iosxesoftwarerollout.updated.v1
        summary: The IOSXESoftwareRollout changed in a part that some function reads.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.iosxesoftwarerollout.updated.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.iosxesoftwarerollout.deleted.v1:
        name: dev.switchyard.resource.iosxesoftwarerollout.deleted.v1
        summary: The IOSXESoftwareRollout was deleted.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.iosxesoftwarerollout.deleted.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.iosxesoftwarerollout.due.v1:
        name: dev.switchyard.resource.iosxesoftwarerollout.due.v1
        summary: The IOSXESoftwareRollout is due for a second look.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.iosxesoftwarerollout.due.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.iosxesoftwareupgrade.created.v1:
        name: dev.switchyard.resource.iosxesoftwareupgrade.created.v1
        summary: The IOSXESoftwareUpgrade was created, or listed by a bridge that has
          just started.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.iosxesoftwareupgrade.created.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.iosxesoftwareupgrade.updated.v1:
        name: dev.switchyard.resource.iosxesoftwareupgrade.updated.v1
        summary: The IOSXESoftwareUpgrade changed in a part that some function reads.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.iosxesoftwareupgrade.updated.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.iosxesoftwareupgrade.deleted.v1:
        name: dev.switchyard.resource.iosxesoftwareupgrade.deleted.v1
        summary: The IOSXESoftwareUpgrade was deleted.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.iosxesoftwareupgrade.deleted.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.iosxesoftwareupgrade.due.v1:
        name: dev.switchyard.resource.iosxesoftwareupgrade.due.v1
        summary: The IOSXESoftwareUpgrade is due for a second look.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.iosxesoftwareupgrade.due.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.rebootfreeze.created.v1:
        name: dev.switchyard.resource.rebootfreeze.created.v1
        summary: The RebootFreeze was created, or listed by a bridge that has just
          started.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.rebootfreeze.created.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.rebootfreeze.updated.v1:
        name: dev.switchyard.resource.rebootfreeze.updated.v1
        summary: The RebootFreeze changed in a part that some function reads.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.rebootfreeze.updated.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.rebootfreeze.deleted.v1:
        name: dev.switchyard.resource.rebootfreeze.deleted.v1
        summary: The RebootFreeze was deleted.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.rebootfreeze.deleted.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.rebootfreeze.due.v1:
        name: dev.switchyard.resource.rebootfreeze.due.v1
        summary: The RebootFreeze is due for a second look.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.rebootfreeze.due.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.softwarestandard.created.v1:
        name: dev.switchyard.resource.softwarestandard.created.v1
        summary: The SoftwareStandard was created, or listed by a bridge that has just
          started.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.softwarestandard.created.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.softwarestandard.updated.v1:
        name: dev.switchyard.resource.softwarestandard.updated.v1
        summary: The SoftwareStandard changed in a part that some function reads.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.softwarestandard.updated.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.softwarestandard.deleted.v1:
        name: dev.switchyard.resource.softwarestandard.deleted.v1
        summary: The SoftwareStandard was deleted.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.softwarestandard.deleted.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.softwarestandard.due.v1:
        name: dev.switchyard.resource.softwarestandard.due.v1
        summary: The SoftwareStandard is due for a second look.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.softwarestandard.due.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.trustboundary.created.v1:
        name: dev.switchyard.resource.trustboundary.created.v1
        summary: The TrustBoundary was created, or listed by a bridge that has just
          started.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.trustboundary.created.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.trustboundary.updated.v1:
        name: dev.switchyard.resource.trustboundary.updated.v1
        summary: The TrustBoundary changed in a part that some function reads.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.trustboundary.updated.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.trustboundary.deleted.v1:
        name: dev.switchyard.resource.trustboundary.deleted.v1
        summary: The TrustBoundary was deleted.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.trustboundary.deleted.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.trustboundary.due.v1:
        name: dev.switchyard.resource.trustboundary.due.v1
        summary: The TrustBoundary is due for a second look.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.trustboundary.due.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.serviceaccount.created.v1:
        name: dev.switchyard.resource.serviceaccount.created.v1
        summary: The ServiceAccount was created, or listed by a bridge that has just
          started.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.serviceaccount.created.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.serviceaccount.updated.v1:
        name: dev.switchyard.resource.serviceaccount.updated.v1
        summary: The ServiceAccount changed in a part that some function reads.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.serviceaccount.updated.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.serviceaccount.deleted.v1:
        name: dev.switchyard.resource.serviceaccount.deleted.v1
        summary: The ServiceAccount was deleted.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.serviceaccount.deleted.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.serviceaccount.due.v1:
        name: dev.switchyard.resource.serviceaccount.due.v1
        summary: The ServiceAccount is due for a second look.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.serviceaccount.due.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.role.created.v1:
        name: dev.switchyard.resource.role.created.v1
        summary: The Role was created, or listed by a bridge that has just started.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.role.created.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.role.updated.v1:
        name: dev.switchyard.resource.role.updated.v1
        summary: The Role changed in a part that some function reads.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.role.updated.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.role.deleted.v1:
        name: dev.switchyard.resource.role.deleted.v1
        summary: The Role was deleted.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.role.deleted.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.role.due.v1:
        name: dev.switchyard.resource.role.due.v1
        summary: The Role is due for a second look.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.role.due.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.clusterrole.created.v1:
        name: dev.switchyard.resource.clusterrole.created.v1
        summary: The ClusterRole was created, or listed by a bridge that has just
          started.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.clusterrole.created.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.clusterrole.updated.v1:
        name: dev.switchyard.resource.clusterrole.updated.v1
        summary: The ClusterRole changed in a part that some function reads.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.clusterrole.updated.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.clusterrole.deleted.v1:
        name: dev.switchyard.resource.clusterrole.deleted.v1
        summary: The ClusterRole was deleted.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.clusterrole.deleted.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.clusterrole.due.v1:
        name: dev.switchyard.resource.clusterrole.due.v1
        summary: The ClusterRole is due for a second look.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.clusterrole.due.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.rolebinding.created.v1:
        name: dev.switchyard.resource.rolebinding.created.v1
        summary: The RoleBinding was created, or listed by a bridge that has just
          started.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.rolebinding.created.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.rolebinding.updated.v1:
        name: dev.switchyard.resource.rolebinding.updated.v1
        summary: The RoleBinding changed in a part that some function reads.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.rolebinding.updated.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.rolebinding.deleted.v1:
        name: dev.switchyard.resource.rolebinding.deleted.v1
        summary: The RoleBinding was deleted.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.rolebinding.deleted.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.rolebinding.due.v1:
        name: dev.switchyard.resource.rolebinding.due.v1
        summary: The RoleBinding is due for a second look.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.rolebinding.due.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.clusterrolebinding.created.v1:
        name: dev.switchyard.resource.clusterrolebinding.created.v1
        summary: The ClusterRoleBinding was created, or listed by a bridge that has just
          started.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.clusterrolebinding.created.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.clusterrolebinding.updated.v1:
        name: dev.switchyard.resource.clusterrolebinding.updated.v1
        summary: The ClusterRoleBinding changed in a part that some function reads.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.clusterrolebinding.updated.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.clusterrolebinding.deleted.v1:
        name: dev.switchyard.resource.clusterrolebinding.deleted.v1
        summary: The ClusterRoleBinding was deleted.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.clusterrolebinding.deleted.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.clusterrolebinding.due.v1:
        name: dev.switchyard.resource.clusterrolebinding.due.v1
        summary: The ClusterRoleBinding is due for a second look.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.clusterrolebinding.due.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.validatingadmissionpolicy.created.v1:
        name: dev.switchyard.resource.validatingadmissionpolicy.created.v1
        summary: The ValidatingAdmissionPolicy was created, or listed by a bridge that
          has just started.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.validatingadmissionpolicy.created.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.validatingadmissionpolicy.updated.v1:
        name: dev.switchyard.resource.validatingadmissionpolicy.updated.v1
        summary: The ValidatingAdmissionPolicy changed in a part that some function
          reads.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.validatingadmissionpolicy.updated.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.validatingadmissionpolicy.deleted.v1:
        name: dev.switchyard.resource.validatingadmissionpolicy.deleted.v1
        summary: The ValidatingAdmissionPolicy was deleted.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.validatingadmissionpolicy.deleted.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.validatingadmissionpolicy.due.v1:
        name: dev.switchyard.resource.validatingadmissionpolicy.due.v1
        summary: The ValidatingAdmissionPolicy is due for a second look.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.validatingadmissionpolicy.due.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.validatingadmissionpolicybinding.created.v1:
        name: dev.switchyard.resource.validatingadmissionpolicybinding.created.v1
        summary: The ValidatingAdmissionPolicyBinding was created, or listed by a bridge
          that has just started.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.validatingadmissionpolicybinding.created.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.validatingadmissionpolicybinding.updated.v1:
        name: dev.switchyard.resource.validatingadmissionpolicybinding.updated.v1
        summary: The ValidatingAdmissionPolicyBinding changed in a part that some
          function reads.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.validatingadmissionpolicybinding.updated.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.validatingadmissionpolicybinding.deleted.v1:
        name: dev.switchyard.resource.validatingadmissionpolicybinding.deleted.v1
        summary: The ValidatingAdmissionPolicyBinding was deleted.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.validatingadmissionpolicybinding.deleted.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.validatingadmissionpolicybinding.due.v1:
        name: dev.switchyard.resource.validatingadmissionpolicybinding.due.v1
        summary: The ValidatingAdmissionPolicyBinding is due for a second look.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.validatingadmissionpolicybinding.due.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.device.created.v1:
        name: dev.switchyard.resource.device.created.v1
        summary: The Device was created, or listed by a bridge that has just started.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.device.created.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.device.updated.v1:
        name: dev.switchyard.resource.device.updated.v1
        summary: The Device changed in a part that some function reads.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.device.updated.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.device.deleted.v1:
        name: dev.switchyard.resource.device.deleted.v1
        summary: The Device was deleted.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.device.deleted.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.device.due.v1:
        name: dev.switchyard.resource.device.due.v1
        summary: The Device is due for a second look.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.device.due.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.vlan.created.v1:
        name: dev.switchyard.resource.vlan.created.v1
        summary: The VLAN was created, or listed by a bridge that has just started.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.vlan.created.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.vlan.updated.v1:
        name: dev.switchyard.resource.vlan.updated.v1
        summary: The VLAN changed in a part that some function reads.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.vlan.updated.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.vlan.deleted.v1:
        name: dev.switchyard.resource.vlan.deleted.v1
        summary: The VLAN was deleted.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.vlan.deleted.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.vlan.due.v1:
        name: dev.switchyard.resource.vlan.due.v1
        summary: The VLAN is due for a second look.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.vlan.due.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.vrf.created.v1:
        name: dev.switchyard.resource.vrf.created.v1
        summary: The VRF was created, or listed by a bridge that has just started.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.vrf.created.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.vrf.updated.v1:
        name: dev.switchyard.resource.vrf.updated.v1
        summary: The VRF changed in a part that some function reads.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.vrf.updated.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.vrf.deleted.v1:
        name: dev.switchyard.resource.vrf.deleted.v1
        summary: The VRF was deleted.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.vrf.deleted.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.vrf.due.v1:
        name: dev.switchyard.resource.vrf.due.v1
        summary: The VRF is due for a second look.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.vrf.due.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.interface.created.v1:
        name: dev.switchyard.resource.interface.created.v1
        summary: The Interface was created, or listed by a bridge that has just started.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.interface.created.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.interface.updated.v1:
        name: dev.switchyard.resource.interface.updated.v1
        summary: The Interface changed in a part that some function reads.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.interface.updated.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.interface.deleted.v1:
        name: dev.switchyard.resource.interface.deleted.v1
        summary: The Interface was deleted.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.interface.deleted.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.interface.due.v1:
        name: dev.switchyard.resource.interface.due.v1
        summary: The Interface is due for a second look.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.interface.due.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.bgp.created.v1:
        name: dev.switchyard.resource.bgp.created.v1
        summary: The BGP was created, or listed by a bridge that has just started.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.bgp.created.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.bgp.updated.v1:
        name: dev.switchyard.resource.bgp.updated.v1
        summary: The BGP changed in a part that some function reads.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.bgp.updated.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.bgp.deleted.v1:
        name: dev.switchyard.resource.bgp.deleted.v1
        summary: The BGP was deleted.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.bgp.deleted.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.bgp.due.v1:
        name: dev.switchyard.resource.bgp.due.v1
        summary: The BGP is due for a second look.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.bgp.due.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.bgppeer.created.v1:
        name: dev.switchyard.resource.bgppeer.created.v1
        summary: The BGPPeer was created, or listed by a bridge that has just started.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.bgppeer.created.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.bgppeer.updated.v1:
        name: dev.switchyard.resource.bgppeer.updated.v1
        summary: The BGPPeer changed in a part that some function reads.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.bgppeer.updated.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.bgppeer.deleted.v1:
        name: dev.switchyard.resource.bgppeer.deleted.v1
        summary: The BGPPeer was deleted.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.bgppeer.deleted.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.bgppeer.due.v1:
        name: dev.switchyard.resource.bgppeer.due.v1
        summary: The BGPPeer is due for a second look.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.bgppeer.due.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.certificate.created.v1:
        name: dev.switchyard.resource.certificate.created.v1
        summary: The Certificate was created, or listed by a bridge that has just
          started.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.certificate.created.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.certificate.updated.v1:
        name: dev.switchyard.resource.certificate.updated.v1
        summary: The Certificate changed in a part that some function reads.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.certificate.updated.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.certificate.deleted.v1:
        name: dev.switchyard.resource.certificate.deleted.v1
        summary: The Certificate was deleted.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.certificate.deleted.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.certificate.due.v1:
        name: dev.switchyard.resource.certificate.due.v1
        summary: The Certificate is due for a second look.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.certificate.due.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.sveltoscluster.created.v1:
        name: dev.switchyard.resource.sveltoscluster.created.v1
        summary: The SveltosCluster was created, or listed by a bridge that has just
          started.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.sveltoscluster.created.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.sveltoscluster.updated.v1:
        name: dev.switchyard.resource.sveltoscluster.updated.v1
        summary: The SveltosCluster changed in a part that some function reads.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.sveltoscluster.updated.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.sveltoscluster.deleted.v1:
        name: dev.switchyard.resource.sveltoscluster.deleted.v1
        summary: The SveltosCluster was deleted.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.sveltoscluster.deleted.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.sveltoscluster.due.v1:
        name: dev.switchyard.resource.sveltoscluster.due.v1
        summary: The SveltosCluster is due for a second look.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.sveltoscluster.due.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.sveltoscluster.expired.v1:
        name: dev.switchyard.resource.sveltoscluster.expired.v1
        summary: The SveltosCluster ran out.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.sveltoscluster.expired.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.clusterprofile.created.v1:
        name: dev.switchyard.resource.clusterprofile.created.v1
        summary: The ClusterProfile was created, or listed by a bridge that has just
          started.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.clusterprofile.created.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.clusterprofile.updated.v1:
        name: dev.switchyard.resource.clusterprofile.updated.v1
        summary: The ClusterProfile changed in a part that some function reads.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.clusterprofile.updated.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.clusterprofile.deleted.v1:
        name: dev.switchyard.resource.clusterprofile.deleted.v1
        summary: The ClusterProfile was deleted.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.clusterprofile.deleted.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.clusterprofile.due.v1:
        name: dev.switchyard.resource.clusterprofile.due.v1
        summary: The ClusterProfile is due for a second look.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.clusterprofile.due.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.profile.created.v1:
        name: dev.switchyard.resource.profile.created.v1
        summary: The Profile was created, or listed by a bridge that has just started.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.profile.created.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.profile.updated.v1:
        name: dev.switchyard.resource.profile.updated.v1
        summary: The Profile changed in a part that some function reads.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.profile.updated.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.profile.deleted.v1:
        name: dev.switchyard.resource.profile.deleted.v1
        summary: The Profile was deleted.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.profile.deleted.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.profile.due.v1:
        name: dev.switchyard.resource.profile.due.v1
        summary: The Profile is due for a second look.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.profile.due.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.clustersummary.created.v1:
        name: dev.switchyard.resource.clustersummary.created.v1
        summary: The ClusterSummary was created, or listed by a bridge that has just
          started.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.clustersummary.created.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.clustersummary.updated.v1:
        name: dev.switchyard.resource.clustersummary.updated.v1
        summary: The ClusterSummary changed in a part that some function reads.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.clustersummary.updated.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.clustersummary.deleted.v1:
        name: dev.switchyard.resource.clustersummary.deleted.v1
        summary: The ClusterSummary was deleted.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.clustersummary.deleted.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.clustersummary.due.v1:
        name: dev.switchyard.resource.clustersummary.due.v1
        summary: The ClusterSummary is due for a second look.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.clustersummary.due.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.configurationgroup.created.v1:
        name: dev.switchyard.resource.configurationgroup.created.v1
        summary: The ConfigurationGroup was created, or listed by a bridge that has just
          started.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.configurationgroup.created.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.configurationgroup.updated.v1:
        name: dev.switchyard.resource.configurationgroup.updated.v1
        summary: The ConfigurationGroup changed in a part that some function reads.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.configurationgroup.updated.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.configurationgroup.deleted.v1:
        name: dev.switchyard.resource.configurationgroup.deleted.v1
        summary: The ConfigurationGroup was deleted.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.configurationgroup.deleted.v1
        payload:
          $ref: '#/components/schemas/hint'
      dev.switchyard.resource.configurationgroup.due.v1:
        name: dev.switchyard.resource.configurationgroup.due.v1
        summary: The ConfigurationGroup is due for a second look.
        traits:
          - $ref: '#/components/messageTraits/hint'
        headers:
          type: object
          properties:
            ce-type:
              const: dev.switchyard.resource.configurationgroup.due.v1
        payload:
          $ref: '#/components/schemas/hint'
operations:
  bridge:
    action: send
    summary: Publishes facts and hints.
    channel:
      $ref: '#/channels/broker'
    messages:
      - $ref: '#/channels/broker/messages/dev.switchyard.device.bound.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.device.enrolled.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.device.blocked.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.device.reclassified.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.device.unreachable.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.device.reachable.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.device.cut-off.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.device.recabled.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.device.outage-approved.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.device.degraded.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.device.restored.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.device.accepted.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.device.outage-recorded.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.device.outage-ended.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.device.left.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.device.handed-off.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.device.removed.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.campaign.planned.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.campaign.approved.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.campaign.blocked.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.campaign.canaries-passed.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.campaign.gate-waiting.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.campaign.prepared.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.campaign.reopened.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.campaign.paused.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.campaign.resumed.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.campaign.cancelling.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.campaign.cancelled.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.campaign.succeeded.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.campaign.failed.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.upgrade.granted.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.upgrade.revoked.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.upgrade.transfer-requested.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.upgrade.transfer-started.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.upgrade.removing-images.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.upgrade.images-removed.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.upgrade.staged.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.upgrade.blocked.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.upgrade.configuration-saved.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.upgrade.activating.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.upgrade.rebooting.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.upgrade.verifying.v1'
      - $ref: "#/channels/broker/messages/dev.switchyard.upgrade.configuration-changed.\
          v1"
      - $ref: '#/channels/broker/messages/dev.switchyard.upgrade.rolling-back.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.upgrade.rolled-back.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.upgrade.succeeded.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.upgrade.failed.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.upgrade.cancelled.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.upgrade.left-alone.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.upgrade.recovered.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.upgrade.settled.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.drain.started.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.drain.pod-evicted.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.drain.pod-removed.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.drain.pod-replaced.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.drain.promoted.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.drain.abandoned.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.drain.settled.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.freeze.declared.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.freeze.started.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.freeze.ended.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.trust.finding.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.trust.altered.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.trust.cleared.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.trust.access-withdrawn.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.trust.access-bound.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.onboarding.phase-changed.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.onboarding.provisioning.v1'
      - $ref: "#/channels/broker/messages/dev.switchyard.onboarding.maintenance-started\
          .v1"
      - $ref: '#/channels/broker/messages/dev.switchyard.onboarding.maintenance-done.v1'
      - $ref: "#/channels/broker/messages/dev.switchyard.onboarding.maintenance-failed.\
          v1"
      - $ref: '#/channels/broker/messages/dev.switchyard.onboarding.enrolled.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.site.connected.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.site.down.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.site.token-renewed.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.site.renewal-failed.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.site.token-expiring.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.profile.provisioned.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.profile.failed.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.profile.withdrawn.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.configmap.created.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.configmap.updated.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.configmap.deleted.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.configmap.due.v1'
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.ciscodevice.created.v\
          1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.ciscodevice.updated.v\
          1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.ciscodevice.deleted.v\
          1"
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.ciscodevice.due.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.node.created.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.node.updated.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.node.deleted.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.node.due.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.pod.created.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.pod.updated.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.pod.deleted.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.pod.due.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.namespace.created.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.namespace.updated.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.namespace.deleted.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.namespace.due.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.lease.created.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.lease.updated.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.lease.deleted.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.lease.due.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.lease.expired.v1'
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.iosxesoftwarerollout.\
          created.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.iosxesoftwarerollout.\
          updated.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.iosxesoftwarerollout.\
          deleted.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.iosxesoftwarerollout.\
          due.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.iosxesoftwareupgrade.\
          created.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.iosxesoftwareupgrade.\
          updated.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.iosxesoftwareupgrade.\
          deleted.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.iosxesoftwareupgrade.\
          due.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.rebootfreeze.created.\
          v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.rebootfreeze.updated.\
          v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.rebootfreeze.deleted.\
          v1"
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.rebootfreeze.due.v1'
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.softwarestandard.crea\
          ted.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.softwarestandard.upda\
          ted.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.softwarestandard.dele\
          ted.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.softwarestandard.due.\
          v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.trustboundary.created\
          .v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.trustboundary.updated\
          .v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.trustboundary.deleted\
          .v1"
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.trustboundary.due.v1'
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.serviceaccount.create\
          d.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.serviceaccount.update\
          d.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.serviceaccount.delete\
          d.v1"
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.serviceaccount.due.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.role.created.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.role.updated.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.role.deleted.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.role.due.v1'
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.clusterrole.created.v\
          1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.clusterrole.updated.v\
          1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.clusterrole.deleted.v\
          1"
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.clusterrole.due.v1'
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.rolebinding.created.v\
          1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.rolebinding.updated.v\
          1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.rolebinding.deleted.v\
          1"
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.rolebinding.due.v1'
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.clusterrolebinding.cr\
          eated.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.clusterrolebinding.up\
          dated.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.clusterrolebinding.de\
          leted.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.clusterrolebinding.du\
          e.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.validatingadmissionpo\
          licy.created.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.validatingadmissionpo\
          licy.updated.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.validatingadmissionpo\
          licy.deleted.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.validatingadmissionpo\
          licy.due.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.validatingadmissionpo\
          licybinding.created.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.validatingadmissionpo\
          licybinding.updated.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.validatingadmissionpo\
          licybinding.deleted.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.validatingadmissionpo\
          licybinding.due.v1"
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.device.created.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.device.updated.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.device.deleted.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.device.due.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.vlan.created.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.vlan.updated.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.vlan.deleted.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.vlan.due.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.vrf.created.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.vrf.updated.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.vrf.deleted.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.vrf.due.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.interface.created.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.interface.updated.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.interface.deleted.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.interface.due.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.bgp.created.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.bgp.updated.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.bgp.deleted.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.bgp.due.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.bgppeer.created.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.bgppeer.updated.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.bgppeer.deleted.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.bgppeer.due.v1'
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.certificate.created.v\
          1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.certificate.updated.v\
          1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.certificate.deleted.v\
          1"
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.certificate.due.v1'
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.sveltoscluster.create\
          d.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.sveltoscluster.update\
          d.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.sveltoscluster.delete\
          d.v1"
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.sveltoscluster.due.v1'
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.sveltoscluster.expire\
          d.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.clusterprofile.create\
          d.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.clusterprofile.update\
          d.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.clusterprofile.delete\
          d.v1"
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.clusterprofile.due.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.profile.created.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.profile.updated.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.profile.deleted.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.profile.due.v1'
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.clustersummary.create\
          d.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.clustersummary.update\
          d.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.clustersummary.delete\
          d.v1"
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.clustersummary.due.v1'
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.configurationgroup.cr\
          eated.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.configurationgroup.up\
          dated.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.configurationgroup.de\
          leted.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.configurationgroup.du\
          e.v1"
  projection:
    action: receive
    summary: Binds each CiscoDevice to a Node, and guards the Node until identity
      and topology agree.
    channel:
      $ref: '#/channels/broker'
    messages:
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.configmap.created.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.configmap.updated.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.configmap.deleted.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.configmap.due.v1'
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.ciscodevice.created.v\
          1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.ciscodevice.updated.v\
          1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.ciscodevice.deleted.v\
          1"
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.ciscodevice.due.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.node.created.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.node.updated.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.node.deleted.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.node.due.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.pod.created.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.pod.updated.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.pod.deleted.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.pod.due.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.lease.created.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.lease.updated.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.lease.deleted.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.lease.due.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.lease.expired.v1'
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.trustboundary.created\
          .v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.trustboundary.updated\
          .v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.trustboundary.deleted\
          .v1"
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.trustboundary.due.v1'
  audit:
    action: receive
    summary: Checks RBAC in the device and Lease namespaces, and that the admission
      set and fixed roles are intact.
    channel:
      $ref: '#/channels/broker'
    messages:
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.configmap.created.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.configmap.updated.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.configmap.deleted.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.configmap.due.v1'
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.trustboundary.created\
          .v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.trustboundary.updated\
          .v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.trustboundary.deleted\
          .v1"
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.trustboundary.due.v1'
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.serviceaccount.create\
          d.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.serviceaccount.update\
          d.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.serviceaccount.delete\
          d.v1"
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.serviceaccount.due.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.role.created.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.role.updated.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.role.deleted.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.role.due.v1'
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.clusterrole.created.v\
          1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.clusterrole.updated.v\
          1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.clusterrole.deleted.v\
          1"
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.clusterrole.due.v1'
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.rolebinding.created.v\
          1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.rolebinding.updated.v\
          1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.rolebinding.deleted.v\
          1"
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.rolebinding.due.v1'
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.validatingadmissionpo\
          licy.created.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.validatingadmissionpo\
          licy.updated.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.validatingadmissionpo\
          licy.deleted.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.validatingadmissionpo\
          licy.due.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.validatingadmissionpo\
          licybinding.created.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.validatingadmissionpo\
          licybinding.updated.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.validatingadmissionpo\
          licybinding.deleted.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.validatingadmissionpo\
          licybinding.due.v1"
  access:
    action: receive
    summary: Binds the worker accounts as their profiles and the audit allow, and
      removes the legacy account.
    channel:
      $ref: '#/channels/broker'
    messages:
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.configmap.created.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.configmap.updated.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.configmap.deleted.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.configmap.due.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.namespace.created.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.namespace.updated.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.namespace.deleted.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.namespace.due.v1'
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.trustboundary.created\
          .v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.trustboundary.updated\
          .v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.trustboundary.deleted\
          .v1"
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.trustboundary.due.v1'
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.rolebinding.created.v\
          1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.rolebinding.updated.v\
          1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.rolebinding.deleted.v\
          1"
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.rolebinding.due.v1'
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.clusterrolebinding.cr\
          eated.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.clusterrolebinding.up\
          dated.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.clusterrolebinding.de\
          leted.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.clusterrolebinding.du\
          e.v1"
  campaign:
    action: receive
    summary: Freezes and hashes a plan, and runs its approval, canaries, pause and
      cancel.
    channel:
      $ref: '#/channels/broker'
    messages:
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.configmap.created.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.configmap.updated.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.configmap.deleted.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.configmap.due.v1'
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.ciscodevice.created.v\
          1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.ciscodevice.updated.v\
          1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.ciscodevice.deleted.v\
          1"
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.ciscodevice.due.v1'
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.iosxesoftwarerollout.\
          created.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.iosxesoftwarerollout.\
          updated.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.iosxesoftwarerollout.\
          deleted.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.iosxesoftwarerollout.\
          due.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.iosxesoftwareupgrade.\
          created.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.iosxesoftwareupgrade.\
          updated.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.iosxesoftwareupgrade.\
          deleted.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.iosxesoftwareupgrade.\
          due.v1"
  ledger:
    action: receive
    summary: Grants and releases slots and topology locks, within every budget.
    channel:
      $ref: '#/channels/broker'
    messages:
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.configmap.created.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.configmap.updated.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.configmap.deleted.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.configmap.due.v1'
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.ciscodevice.created.v\
          1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.ciscodevice.updated.v\
          1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.ciscodevice.deleted.v\
          1"
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.ciscodevice.due.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.node.created.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.node.updated.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.node.deleted.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.node.due.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.lease.created.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.lease.updated.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.lease.deleted.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.lease.due.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.lease.expired.v1'
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.iosxesoftwarerollout.\
          created.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.iosxesoftwarerollout.\
          updated.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.iosxesoftwarerollout.\
          deleted.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.iosxesoftwarerollout.\
          due.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.iosxesoftwareupgrade.\
          created.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.iosxesoftwareupgrade.\
          updated.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.iosxesoftwareupgrade.\
          deleted.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.iosxesoftwareupgrade.\
          due.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.rebootfreeze.created.\
          v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.rebootfreeze.updated.\
          v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.rebootfreeze.deleted.\
          v1"
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.rebootfreeze.due.v1'
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.trustboundary.created\
          .v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.trustboundary.updated\
          .v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.trustboundary.deleted\
          .v1"
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.trustboundary.due.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.device.created.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.device.updated.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.device.deleted.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.device.due.v1'
  record:
    action: receive
    summary: Copies the facts of campaigns, upgrades, drains and onboarding to
      Kubernetes Events, for `kubectl describe`, but for the routine steps of an
      upgrade.
    channel:
      $ref: '#/channels/broker'
    messages:
      - $ref: '#/channels/broker/messages/dev.switchyard.campaign.planned.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.campaign.approved.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.campaign.blocked.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.campaign.canaries-passed.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.campaign.gate-waiting.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.campaign.prepared.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.campaign.reopened.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.campaign.paused.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.campaign.resumed.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.campaign.cancelling.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.campaign.cancelled.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.campaign.succeeded.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.campaign.failed.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.upgrade.granted.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.upgrade.revoked.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.upgrade.transfer-requested.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.upgrade.transfer-started.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.upgrade.removing-images.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.upgrade.images-removed.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.upgrade.staged.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.upgrade.blocked.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.upgrade.configuration-saved.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.upgrade.activating.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.upgrade.rebooting.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.upgrade.verifying.v1'
      - $ref: "#/channels/broker/messages/dev.switchyard.upgrade.configuration-changed.\
          v1"
      - $ref: '#/channels/broker/messages/dev.switchyard.upgrade.rolling-back.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.upgrade.rolled-back.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.upgrade.succeeded.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.upgrade.failed.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.upgrade.cancelled.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.upgrade.left-alone.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.upgrade.recovered.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.upgrade.settled.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.drain.started.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.drain.pod-evicted.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.drain.pod-removed.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.drain.pod-replaced.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.drain.promoted.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.drain.abandoned.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.drain.settled.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.onboarding.phase-changed.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.onboarding.provisioning.v1'
      - $ref: "#/channels/broker/messages/dev.switchyard.onboarding.maintenance-started\
          .v1"
      - $ref: '#/channels/broker/messages/dev.switchyard.onboarding.maintenance-done.v1'
      - $ref: "#/channels/broker/messages/dev.switchyard.onboarding.maintenance-failed.\
          v1"
      - $ref: '#/channels/broker/messages/dev.switchyard.onboarding.enrolled.v1'
  delivery:
    action: receive
    summary: Sends the facts of the journal, and hints, to the subscribers of
      `switchyard.yaml`, and records the events that a subscriber or function
      never took.
    channel:
      $ref: '#/channels/broker'
    messages:
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.configmap.created.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.configmap.updated.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.configmap.deleted.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.configmap.due.v1'
  drain:
    action: receive
    summary: Evicts Pods within their disruption budgets, and waits for evidence
      that the switch is clean.
    channel:
      $ref: '#/channels/broker'
    messages:
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.pod.created.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.pod.updated.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.pod.deleted.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.pod.due.v1'
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.iosxesoftwareupgrade.\
          created.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.iosxesoftwareupgrade.\
          updated.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.iosxesoftwareupgrade.\
          deleted.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.iosxesoftwareupgrade.\
          due.v1"
  observe:
    action: receive
    summary: Reads identity and health from switches, and keeps Node status and Leases.
    channel:
      $ref: '#/channels/broker'
    messages:
      - $ref: '#/channels/broker/messages/dev.switchyard.upgrade.succeeded.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.upgrade.failed.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.pod.created.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.pod.updated.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.pod.deleted.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.pod.due.v1'
  upgrade-step:
    action: receive
    summary: Takes one gNOI step for each event, under the switch's mutation Lease.
    channel:
      $ref: '#/channels/broker'
    messages:
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.lease.created.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.lease.updated.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.lease.deleted.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.lease.due.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.lease.expired.v1'
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.iosxesoftwareupgrade.\
          created.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.iosxesoftwareupgrade.\
          updated.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.iosxesoftwareupgrade.\
          deleted.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.iosxesoftwareupgrade.\
          due.v1"
  transfer:
    action: receive
    summary: Streams an image to a switch. It is a Job, since it outlasts any
      request, and it goes on to the next switch if one is granted within
      seconds.
    channel:
      $ref: '#/channels/broker'
    messages:
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.iosxesoftwareupgrade.\
          created.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.iosxesoftwareupgrade.\
          updated.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.iosxesoftwareupgrade.\
          deleted.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.iosxesoftwareupgrade.\
          due.v1"
  onboarding:
    action: receive
    summary: Takes a Device through its phases, reads its switch, and does its
      maintenance.
    channel:
      $ref: '#/channels/broker'
    messages:
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.device.created.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.device.updated.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.device.deleted.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.device.due.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.interface.created.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.interface.updated.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.interface.deleted.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.interface.due.v1'
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.certificate.created.v\
          1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.certificate.updated.v\
          1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.certificate.deleted.v\
          1"
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.certificate.due.v1'
  configure:
    action: receive
    summary: Keeps interfaces, VLANs, VRFs and BGP as specified, over gNMI and under
      the switch's mutation Lease.
    channel:
      $ref: '#/channels/broker'
    messages:
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.device.created.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.device.updated.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.device.deleted.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.device.due.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.vlan.created.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.vlan.updated.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.vlan.deleted.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.vlan.due.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.vrf.created.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.vrf.updated.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.vrf.deleted.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.vrf.due.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.interface.created.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.interface.updated.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.interface.deleted.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.interface.due.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.bgp.created.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.bgp.updated.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.bgp.deleted.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.bgp.due.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.bgppeer.created.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.bgppeer.updated.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.bgppeer.deleted.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.bgppeer.due.v1'
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.certificate.created.v\
          1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.certificate.updated.v\
          1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.certificate.deleted.v\
          1"
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.certificate.due.v1'
  enroll:
    action: receive
    summary: Creates the CiscoDevice of a Device that asks for one, and lets a
      deleted Device go once its facts are out.
    channel:
      $ref: '#/channels/broker'
    messages:
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.device.created.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.device.updated.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.device.deleted.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.device.due.v1'
  apps:
    action: receive
    summary: Runs the Pods that are bound to a switch as IOx applications, over
      RESTCONF.
    channel:
      $ref: '#/channels/broker'
    messages:
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.node.created.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.node.updated.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.node.deleted.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.node.due.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.pod.created.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.pod.updated.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.pod.deleted.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.pod.due.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.lease.created.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.lease.updated.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.lease.deleted.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.lease.due.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.lease.expired.v1'
  token-renewal:
    action: receive
    summary: Checks that each site answers, and renews its token. It also holds what
      [site-access and registration bind](../sites.md#rights).
    channel:
      $ref: '#/channels/broker'
    messages:
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.sveltoscluster.create\
          d.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.sveltoscluster.update\
          d.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.sveltoscluster.delete\
          d.v1"
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.sveltoscluster.due.v1'
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.sveltoscluster.expire\
          d.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.configurationgroup.cr\
          eated.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.configurationgroup.up\
          dated.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.configurationgroup.de\
          leted.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.configurationgroup.du\
          e.v1"
  profile:
    action: receive
    summary: Matches profiles to sites, renders their content, and applies it or
      leaves it for an agent. It also holds what [site-access
      binds](../sites.md#rights).
    channel:
      $ref: '#/channels/broker'
    messages:
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.configmap.created.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.configmap.updated.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.configmap.deleted.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.configmap.due.v1'
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.sveltoscluster.create\
          d.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.sveltoscluster.update\
          d.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.sveltoscluster.delete\
          d.v1"
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.sveltoscluster.due.v1'
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.sveltoscluster.expire\
          d.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.clusterprofile.create\
          d.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.clusterprofile.update\
          d.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.clusterprofile.delete\
          d.v1"
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.clusterprofile.due.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.profile.created.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.profile.updated.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.profile.deleted.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.profile.due.v1'
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.clustersummary.create\
          d.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.clustersummary.update\
          d.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.clustersummary.delete\
          d.v1"
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.clustersummary.due.v1'
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.configurationgroup.cr\
          eated.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.configurationgroup.up\
          dated.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.configurationgroup.de\
          leted.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.configurationgroup.du\
          e.v1"
  site-access:
    action: receive
    summary: Binds the roles of `profile` and `token-renewal` in each namespace that
      is not reserved.
    channel:
      $ref: '#/channels/broker'
    messages:
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.namespace.created.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.namespace.updated.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.namespace.deleted.v1'
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.namespace.due.v1'
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.rolebinding.created.v\
          1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.rolebinding.updated.v\
          1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.rolebinding.deleted.v\
          1"
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.rolebinding.due.v1'
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.sveltoscluster.create\
          d.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.sveltoscluster.update\
          d.v1"
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.sveltoscluster.delete\
          d.v1"
      - $ref: '#/channels/broker/messages/dev.switchyard.resource.sveltoscluster.due.v1'
      - $ref: "#/channels/broker/messages/dev.switchyard.resource.sveltoscluster.expire\
          d.v1"
components:
  schemas:
    hint:
      type: object
      properties:
        apiVersion:
          type: string
        kind:
          type: string
        namespace:
          type: string
        name:
          type: string
        uid:
          type: string
        resourceVersion:
          type: string
      required:
        - apiVersion
        - kind
        - name
        - uid
        - resourceVersion
  messageTraits:
    fact:
      headers:
        type: object
        properties:
          ce-specversion:
            type: string
            const: '1.0'
          ce-id:
            type: string
            minLength: 1
            description: The same each time the event is sent.
          ce-source:
            type: string
            description: Always `/switchyard/bridge`.
          ce-time:
            type: string
            format: date-time
          ce-subject:
            type: string
            description: '`namespace/name`, or the name of a cluster-scoped object.'
          ce-kind:
            type: string
            description: The object's kind.
          ce-name:
            type: string
            description: The object's name.
          ce-namespace:
            description: The object's namespace.
            type: string
          ce-devicenamespace:
            description: The namespace of the CiscoDevice or campaign.
            type: string
          ce-device:
            description: The CiscoDevice's name.
            type: string
          ce-site:
            description: The label `topology.cisco.vk/site`. An upgrade has it if the policy
              requires it, and a Node if it is projected.
            type: string
          ce-campaign:
            description: The rollout's name.
            type: string
          ce-traceparent:
            description: W3C Trace Context.
            type: string
          ce-sequence:
            type: string
            pattern: ^[1-9]\d*$
            description: The fact's place among its object's facts, from 1 and with no gaps.
          ce-partitionkey:
            type: string
            description: The object's UID.
        required:
          - ce-specversion
          - ce-id
          - ce-source
          - ce-time
          - ce-subject
          - ce-kind
          - ce-name
          - ce-sequence
          - ce-partitionkey
    hint:
      headers:
        type: object
        properties:
          ce-specversion:
            type: string
            const: '1.0'
          ce-id:
            type: string
            minLength: 1
            description: The same each time the event is sent.
          ce-source:
            type: string
            description: Always `/switchyard/bridge`.
          ce-time:
            type: string
            format: date-time
          ce-subject:
            type: string
            description: '`namespace/name`, or the name of a cluster-scoped object.'
          ce-kind:
            type: string
            description: The object's kind.
          ce-name:
            type: string
            description: The object's name.
          ce-namespace:
            description: The object's namespace.
            type: string
          ce-devicenamespace:
            description: The namespace of the CiscoDevice or campaign.
            type: string
          ce-device:
            description: The CiscoDevice's name.
            type: string
          ce-site:
            description: The label `topology.cisco.vk/site`. An upgrade has it if the policy
              requires it, and a Node if it is projected.
            type: string
          ce-campaign:
            description: The rollout's name.
            type: string
          ce-traceparent:
            description: W3C Trace Context.
            type: string
        required:
          - ce-specversion
          - ce-id
          - ce-source
          - ce-time
          - ce-subject
          - ce-kind
          - ce-name
