# yaml-language-server: $schema=waybill.schema.json
# An invoice is checked with its vendor, put to one approver, escalated after silence, and written back.
# The variable "request" is its row. invoice-intake.camel.yaml starts the runs.
- route:
    id: invoice-approval
    precondition: "{{needs:vendor.url}}"
    from:
      uri: durable:invoice-approval?api=true&check=direct:invoice-accept&concurrentConsumers=16&undo=durable:invoice-cancelled&makes=an invoice request in progress
      steps:
        - setBody: {jq: 'variable("request")'}
        - to: run:describe?title=Invoice ${jq(.invoice)} from ${jq(.vendor)}, ${jq(.amount)} ${jq(.currency)}
        - setBody: {jq: '{event: "received", who: variable("caller")}'}
        - to: direct:invoice-record
        - to: durable:invoice-vendor

# Ask the vendor's API, as fast as waybill.vendor.rate-limit allows.
- from:
    uri: durable:invoice-vendor?concurrentConsumers=16
    steps:
      - setVariable: {name: vendor, jq: 'variable("request").vendor'}
      - to: destination:vendor?method=GET&path=/{vendor}&success=200,404
      - filter:
          simple: ${header.CamelHttpResponseCode} == 404
          steps:
            - setBody: {jq: '{event: "held", status: "Held", comment: "the vendor \(variable("vendor")) is not known (404)"}'}
            - to: direct:invoice-record
            - to: run:hold?cause=${jq(.comment)}
      - to: durable:invoice-route

# The lowest limit that fits names the approver. invoice-rules.camel.yaml has the look-up.
- from:
    uri: durable:invoice-route
    steps:
      - to: direct:invoice-rule
      - filter:
          jq: length == 0
          steps:
            - setBody: {jq: '{event: "held", status: "Held", comment: "no approval rule covers \(variable("amount")) \(variable("currency"))"}'}
            - to: direct:invoice-record
            - to: run:hold?cause=${jq(.comment)}
      - setVariable: {name: approver, jq: ".[0].approver"}
      - setVariable: {name: owner, jq: ".[0].escalate_to"}
      - to: durable:invoice-ask

# Silence retires the approver's link, and the escalation owner whom the rules name by then is asked.
- from:
    uri: durable:invoice-ask?concurrentConsumers=16
    steps:
      - to: direct:invoice-question
      - to: approval:ask?approver=${variable.approver}&title=${variable.title}&template=mails/invoice.txt&for={{waybill.approval.escalate-after:5d}}
      - filter:
          jq: .decision != null
          steps: [to: "durable:invoice-write-back", stop: {}]
      - setVariable: {name: silent, jq: .asked}
      - to: direct:invoice-rule
      - setVariable: {name: approver, jq: '.[0].escalate_to // variable("owner")'}
      - setVariable: {name: escalated, jq: "true"}
      - setVariable: {name: uncovered, jq: length == 0}
      - setBody: {jq: '{event: "escalated", who: variable("approver"), comment: "no answer from \(variable("silent"))"}'}
      - to: direct:invoice-record
      - to: durable:invoice-ask-owner

# More silence is recorded and alerts the operator. The owner can still decide, however late.
- from:
    uri: durable:invoice-ask-owner?concurrentConsumers=16
    steps:
      - to: direct:invoice-question
      - to: approval:ask?approver=${variable.approver}&title=${variable.title}&template=mails/invoice.txt&for={{waybill.approval.escalate-after:5d}}&retire=false
      - filter:
          jq: .decision == null
          steps:
            - setBody: {jq: '{event: "unanswered", who: .asked}'}
            - to: direct:invoice-record
            - to: run:alert?cause=the escalation owner ${jq(.who)} has not answered either
            - to: approval:await
      - to: durable:invoice-write-back

# Add your own steps at the end, such as "- to: durable:erp". The body is the run's result.
- route:
    id: invoice-write-back
    from:
      uri: durable:invoice-write-back
      steps:
        - to: direct:invoice-decision
        - setBody:
            jq: '(variable("request") | {vendor, invoice, amount, currency}) + {decision, who, at, comment}'

# An operator's cancel retires the link. A decision that came first still counts.
- from:
    uri: durable:invoice-cancelled
    steps:
      - to: approval:withdraw
      - filter: {jq: .decision != null, steps: [to: "direct:invoice-decision"]}
      - setBody: {jq: '{event: "cancelled", status: "Cancelled", by: variable("cancelledBy")}'}
      - to: direct:invoice-record

# Records who is asked, and builds what they are shown. The owner of a rule that is gone is not
# asked: the question is taken from them at once, and that hand-over records where it went.
- from:
    uri: direct:invoice-question
    steps:
      - setBody: {jq: '{event: "asked", status: "In progress", who: variable("approver"), escalated: variable("escalated")}'}
      - filter: {jq: variable("uncovered") != true, steps: [to: "direct:invoice-record"]}
      - setBody: {jq: 'variable("request") | {Vendor: .vendor, Invoice: .invoice, Amount: "\(.amount) \(.currency)"}'}
      - setVariable: {name: title, jq: '"Invoice \(.Invoice) from \(.Vendor)"'}

# A decision is about what the approver saw. If the row has changed since, another run asks anew.
- from:
    uri: direct:invoice-decision
    steps:
      - setBody: {jq: '. + {event: .decision, status: (if .decision == "approved" then "Approved" else "Rejected" end)}'}
      - to: direct:invoice-record
      - to: run:describe?outcome=${jq(.decision)} by ${jq(.who)}
      - filter:
          jq: .changed == true
          steps:
            - to: run:describe?outcome=asked anew, because the invoice had changed
            - setBody: {jq: '(variable("request") | {vendor, invoice, amount, currency}) + {decision: "changed"}'}
            - stop: {}

# Adds the body to the audit, and gives the row the body's status, unless it has one of those in keep.
- from:
    uri: direct:invoice-record
    steps:
      - to: {uri: "invoice:record", parameters: {keep: "Pending, Approved, Rejected", ifChanged: Pending}}
