# yaml-language-server: $schema=waybill.schema.json
# A web form posts to /hooks/lead-webhook, signed with waybill.webhooks.lead-webhook.secret.
# With waybill.webhooks.lead-webhook.kind=token, it posts unsigned to /hooks/lead-webhook/SECRET.
# Its fields First, Last, Phone and Company become a lead. For other names, begin with a setBody.
- route:
    id: lead-webhook
    precondition: "{{needs:webhooks.lead-webhook.secret}}"
    from:
      uri: durable:lead-webhook
      parameters:
        webhook: "{{waybill.webhooks.lead-webhook.kind:hmac}}"
      steps:
        # The prefix keeps the form's ids apart from other transaction ids.
        - idempotentConsumer:
            jq: '"webhook:" + variable("runKey")'
            idempotentRepository: lead-runs
            steps:
              - to: durable:lead
