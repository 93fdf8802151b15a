# The steps in which invoices of a stored database may wait, and that invoice-approval.camel.yaml does not have.
- route:
    id: invoice-asked
    precondition: "{{needs:vendor.url}}"
    from:
      uri: durable:invoice-asked
      steps:
        - setBody:
            jq: '{event: "asked", status: "In progress", who: variable("approver"), escalated: variable("escalated")}'
        - to: direct:invoice-record
        - choice:
            when:
              - jq: .escalated == null
                steps:
                  - to: durable:invoice-wait
            otherwise:
              steps:
                - to: durable:invoice-wait-for-owner

# Silence retires the approver's link and asks the escalation owner whom the rules name by then.
- route:
    id: invoice-wait
    from:
      uri: durable:invoice-wait
      steps:
        - to: approval:await?for={{waybill.approval.escalate-after:5d}}&retire=true
        - choice:
            when:
              - jq: .decision != null
                steps:
                  - to: durable:invoice-write-back
            otherwise:
              steps:
                - setVariable: {name: approver, jq: .asked}
                - to: direct:invoice-rule
                - setVariable: {name: owner, jq: '.[0].escalate_to // variable("owner")'}
                - setVariable: {name: uncovered, jq: length == 0}
                - setBody:
                    jq: '{event: "escalated", who: variable("owner"), comment: "no answer from \(variable("approver"))"}'
                - to: direct:invoice-record
                - setVariable: {name: approver, jq: variable("owner")}
                - setVariable: {name: escalated, jq: "true"}
                - to: durable:invoice-ask-owner

# More silence is recorded and alerts the operator. The owner can still decide, however late.
- route:
    id: invoice-wait-for-owner
    from:
      uri: durable:invoice-wait-for-owner
      steps:
        - to: approval:await?for={{waybill.approval.escalate-after:5d}}
        - filter:
            jq: .decision == null
            steps:
              - setVariable: {name: approver, jq: .asked}
              - setBody: {jq: '{event: "unanswered", who: variable("approver")}'}
              - to: direct:invoice-record
              - to: run:alert?cause=the escalation owner ${variable.approver} has not answered either
        - to: durable:invoice-wait-on

- route:
    id: invoice-wait-on
    from:
      uri: durable:invoice-wait-on
      steps:
        - to: approval:await
        - to: durable:invoice-write-back
