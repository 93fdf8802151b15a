# yaml-language-server: $schema=waybill.schema.json
# The approval rules of invoice-approval.camel.yaml: which one fits, and what follows when they change.

# The body becomes a list with the rule that fits, or an empty list.
- route:
    id: invoice-rule
    from:
      uri: direct:invoice-rule
      steps:
        - setVariable: {name: amount, jq: 'variable("request").amount'}
        - setVariable: {name: currency, jq: 'variable("request").currency'}
        - to:
            uri: >-
              sql:select approver, escalate_to from approval_rule
              where currency = :#currency and up_to >= cast(:#amount as decimal(19, 4)) order by up_to limit 1
            parameters:
              dataSource: "#invoices"

# Who gets an open request whose approver has lost the right to it. This runs with the variables of
# the step that asked. The body is {asked, before, after, barred}: the approver, the rules, and
# those who may not have this request. It ends with an address, or with null for nobody.
- route:
    id: invoice-successor
    precondition: "{{needs:vendor.url}}"
    from:
      uri: direct:invoice-successor
      steps:
        - setBody:
            jq: |
              variable("request") as $request | .barred as $barred
              | .after | map(select(.currency == $request.currency and .upTo >= ($request.amount | tonumber)))[0]
              | [if variable("escalated") // false then .escalateTo, .approver else .approver end] - $barred | .[0]

# A change of the approval rules leaves a notice for each approver whom it adds or removes.
- route:
    id: approval-notice-intake
    precondition: "{{needs:vendor.url}}"
    from:
      uri: sql:select id, approver, changed_by, limits from approval_notice limit 200
      parameters:
        dataSource: "#invoices"
        delay: 2000
        onConsume: "delete from approval_notice where id = :#id"
      steps:
        - idempotentConsumer:
            simple: notice:${body[id]}
            idempotentRepository: approval-notice-runs
            steps:
              - to: durable:approval-notice

- route:
    id: approval-notice
    from:
      uri: durable:approval-notice
      steps:
        - to: outbox:notice?to=${jq(.approver)}&subject=Your approval rights have changed&template=mails/approval-notice.txt
