# yaml-language-server: $schema=waybill.schema.json
# The other mails that approvers get.

# "Send me a code" on the approval page.
- route:
    id: approval-code
    from:
      uri: durable:approval-code
      steps:
        - to: approval:code
        - to: outbox:code?to=${variable.approver}&subject=Your code for an approval&template=mails/approval-code.txt

# A request that an operator, or a change of the rules, has handed over to another approver.
- route:
    id: approval-hand-over
    from:
      uri: durable:approval-hand-over
      parameters:
        concurrentConsumers: 1 # so that two hand-overs of one request are audited in their order
      steps:
        - setVariable: {name: handOver, jq: .}
        - setVariable: {name: approver, jq: .to}
        - setVariable: {name: title, jq: .title}
        - setVariable: {name: to, jq: 'if .to == "" then "nobody" else .to end'}
        - to: run:describe?title=${variable.title}, handed over to ${variable.to}
        - filter:
            jq: .flow == "invoice-approval"
            steps:
              - setBody:
                  jq: '{event: "handed-over", by, comment: "from \(.from) to \(variable("to"))\(if .reason == "" then "" else ": " + .reason end)"}'
              - to: invoice:record
              - setBody: {variable: handOver}
        - to: approval:link
        - filter:
            jq: .flow == "invoice-approval"
            steps:
              - setBody: {jq: '{event: (if .to == "" then "held" else "asked" end), status: "In progress", who: .to}'}
              - to: invoice:record?keep=Pending,Approved,Rejected,Cancelled
        - filter:
            jq: variable("approver") == ""
            steps:
              - to: run:hold?cause=nobody may decide this request. Add a rule that covers it, or hand it over
        - to:
            uri: outbox:hand-over
            parameters:
              to: ${variable.approver}
              subject: "Approval needed: ${variable.title}"
              template: mails/approval-hand-over.txt
