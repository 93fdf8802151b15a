# yaml-language-server: $schema=waybill.schema.json
# How a row of invoice_request becomes a run of invoice-approval.camel.yaml, which gets the row in
# the variable "request".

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
