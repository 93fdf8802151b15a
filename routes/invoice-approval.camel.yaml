# yaml-language-server: $schema=waybill.schema.json
# Each row of invoice_request is checked with the vendor, put to one approver, escalated after
# silence, and written back.

# Take a bounded batch of rows. A row is Claimed until its run exists, so a crash strands none.
- route:
    id: invoice-intake
    precondition: "{{needs:vendor.url}}"
    from:
      uri: sql:select id from invoice_request where status in ('Pending', 'Claimed') order by id limit 200
      parameters:
        dataSource: "#invoices"
        delay: 200
        backoffIdleThreshold: 1 # look less often while there is nothing
        backoffMultiplier: 5
      steps:
        - setVariable: {name: id, simple: "${body[id]}"}
        - to: direct:invoice-claim
        - idempotentConsumer:
            variable: runKey
            idempotentRepository: invoice-approval-runs
            steps:
              - to: durable:invoice-approval
        - to: sql:update invoice_request set status = 'In progress' where id = :#id and status = 'Claimed'?dataSource=#invoices

# POST /api/flows/invoice-approval adds a row, and is refused if the amount differs from a known one.
- route:
    id: invoice-accept
    from:
      uri: direct:invoice-accept
      steps:
        - to: invoice:add
        - to: direct:invoice-claim

- route:
    id: invoice-claim
    from:
      uri: direct:invoice-claim
      steps:
        - to: sql:update invoice_request set status = 'Claimed', pass = pass + 1 where id = :#id and status = 'Pending'?dataSource=#invoices
        - to:
            uri: >-
              sql:select id, pass, trim(vendor) as vendor, trim(invoice) as invoice, cast(amount as varchar) as amount,
              upper(currency) as currency from invoice_request where id = :#id
            parameters:
              dataSource: "#invoices"
              outputType: SelectOne
        - setVariable: {name: request, jq: '.amount |= sub("0{1,2}$"; "")'}
        - setVariable: {name: runKey, jq: '"invoice:\(.vendor):\(.invoice):\(.id).\(.pass)"'}

# Add the body to the audit, and give the row the body's status. A row that is decided, or that
# someone has sent back to Pending, keeps its own. A decision is about what the approver saw: if the
# row has changed since, it is asked anew, and the body gains "changed".
- route:
    id: invoice-record
    from:
      uri: direct:invoice-record
      steps:
        - to:
            uri: invoice:record
            parameters:
              keep: Pending, Approved, Rejected
              ifChanged: Pending

- route:
    id: invoice-approval
    precondition: "{{needs:vendor.url}}"
    from:
      uri: durable:invoice-approval
      parameters:
        api: true
        concurrentConsumers: 16
        check: direct:invoice-accept
        undo: durable:invoice-cancelled
        makes: an invoice request in progress
      steps:
        - setBody: {jq: 'variable("request")'}
        - to: run:describe?title=Invoice ${jq(.invoice)} from ${jq(.vendor)}, ${jq(.amount)} ${jq(.currency)}
        - setBody: {jq: '{event: "received", who: variable("caller")}'}
        - to: direct:invoice-record
        - to: durable:invoice-vendor

# Ask the vendor's API, as fast as waybill.vendor.rate-limit allows.
- route:
    id: invoice-vendor
    from:
      uri: durable:invoice-vendor?concurrentConsumers=16
      steps:
        - setVariable: {name: vendor, jq: 'variable("request").vendor'}
        - to: destination:vendor?method=GET&path=/{vendor}&success=200,404
        - filter:
            simple: ${header.CamelHttpResponseCode} == 404
            steps:
              - setVariable: {name: cause, jq: '"the vendor \(variable("vendor")) is not known (404)"'}
              - to: direct:invoice-hold
        - to: durable:invoice-route

# The lowest limit that fits names the approver. invoice-rules.camel.yaml has the look-up.
- route:
    id: invoice-route
    from:
      uri: durable:invoice-route
      steps:
        - to: direct:invoice-rule
        - filter:
            jq: length == 0
            steps:
              - setVariable: {name: cause, jq: '"no approval rule covers \(variable("amount")) \(variable("currency"))"'}
              - to: direct:invoice-hold
        - setVariable: {name: approver, jq: ".[0].approver"}
        - setVariable: {name: owner, jq: ".[0].escalate_to"}
        - to: durable:invoice-ask

- route:
    id: invoice-hold
    from:
      uri: direct:invoice-hold
      steps:
        - setBody: {jq: '{event: "held", status: "Held", comment: variable("cause")}'}
        - to: direct:invoice-record
        - to: run:hold?cause=${variable.cause}

# One mail. If a crash repeats it, it has the same Message-ID and link.
- route:
    id: invoice-ask
    from:
      uri: durable:invoice-ask?concurrentConsumers=16
      steps:
        - setVariable: {name: title, jq: 'variable("request") | "Invoice \(.invoice) from \(.vendor)"'}
        - setBody:
            jq: 'variable("request") | {Vendor: .vendor, Invoice: .invoice, Amount: "\(.amount) \(.currency)"}'
        - to: approval:open?approver=${variable.approver}&title=${variable.title}
        - setBody:
            jq: |
              "Please approve or reject an invoice:\n\n\(property("link"))\n\n"
              + "Vendor:  \(.Vendor)\nInvoice: \(.Invoice)\nAmount:  \(.Amount)\n\n"
              + "The link is personal. Opening it decides nothing.\n"
        - to:
            uri: outbox:approval
            parameters:
              to: ${variable.approver}
              subject: "Approval needed: ${variable.title}"
        - setBody: {jq: "{}"} # the text holds the link, which is not to be stored
        - to: durable:invoice-asked

- route:
    id: invoice-asked
    from:
      uri: durable:invoice-asked?concurrentConsumers=16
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
                - setBody:
                    jq: '{event: "escalated", who: variable("owner"), comment: "no answer from \(variable("approver"))"}'
                - to: direct:invoice-record
                - setVariable: {name: approver, jq: variable("owner")}
                - setVariable: {name: escalated, jq: "true"}
                - to: durable:invoice-ask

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

# Add your own steps at the end, such as "- to: durable:erp". The body is the run's result.
- route:
    id: invoice-write-back
    from:
      uri: durable:invoice-write-back
      steps:
        - to: direct:invoice-decision
        - setBody:
            jq: '(variable("request") | {vendor, invoice, amount, currency}) + {decision, who, at, comment}'

- route:
    id: invoice-decision
    from:
      uri: direct:invoice-decision
      steps:
        - setBody:
            jq: '. + {event: .decision, status: (if .decision == "approved" then "Approved" else "Rejected" end)}'
        - to: direct:invoice-record
        - to: run:describe?outcome=${jq(.decision)} by ${jq(.who)}
        - filter:
            jq: .changed == true # another run asks about the row as it is now
            steps:
              - to: run:describe?outcome=asked anew, because the invoice had changed
              - setBody:
                  jq: '(variable("request") | {vendor, invoice, amount, currency}) + {decision: "changed"}'
              - stop: {}

# An operator's cancel retires the link. A decision that came first still counts.
- route:
    id: invoice-cancelled
    from:
      uri: durable:invoice-cancelled
      steps:
        - to: approval:withdraw
        - filter:
            jq: .decision != null
            steps:
              - to: direct:invoice-decision
        - setBody: {jq: '{event: "cancelled", status: "Cancelled", by: variable("cancelledBy")}'}
        - to: direct:invoice-record
