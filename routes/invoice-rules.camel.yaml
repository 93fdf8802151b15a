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

# After a change of the rules, this runs for each open request, with the variables of the step that
# asked. The body is {asked, before, after}: the approver, and the rules. It ends with the address
# that is asked instead, or with null.
- route:
    id: invoice-successor
    precondition: "{{needs:vendor.url}}"
    from:
      uri: direct:invoice-successor
      steps:
        - setBody:
            jq: |
              variable("request") as $request | (.asked | ascii_downcase) as $asked
              | def covering: map(select(.currency == $request.currency and .upTo >= ($request.amount | tonumber)));
                def entitles: any(covering | .[] | .approver, .escalateTo; ascii_downcase == $asked);
              {removed: ((.before | entitles) and (.after | entitles | not)), owner: (.before | covering | .[0].escalateTo)}
        - choice:
            when:
              - jq: .removed
                steps:
                  - setVariable: {name: owner, jq: .owner} # for a request that no rule covers any more
                  - to: direct:invoice-rule
                  - setBody:
                      jq: '.[0] | (if variable("escalated") // false then .escalate_to else .approver end) // variable("owner")'
            otherwise:
              steps:
                - setBody: {jq: "null"}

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
