# yaml-language-server: $schema=waybill.schema.json
# The other mails that approvers get.

# "Send me a code" on the approval page.
- route:
    id: approval-code
    from:
      uri: durable:approval-code
      steps:
        - to: approval:code
        - setBody:
            simple: |
              Your code is ${exchangeProperty.code}

              It works for ten minutes. Type it only on the page that you opened yourself.
              If you did not ask for it, someone else has your approval link: do not pass the code on.
        - to: outbox:code?to=${variable.approver}&subject=Your code for an approval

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
        - filter:
            jq: .flow == "invoice-approval"
            steps:
              - setBody:
                  jq: '{event: "handed-over", by, comment: "from \(.from) to \(.to)\(if .reason == "" then "" else ": " + .reason end)"}'
              - to: invoice:record
              - setBody: {variable: handOver}
        - to: approval:link
        - filter:
            jq: .flow == "invoice-approval"
            steps:
              - setBody: {jq: '{event: "asked", status: "In progress", who: .to}'}
              - to: invoice:record?keep=Pending,Approved,Rejected,Cancelled
        - setBody:
            jq: |
              variable("handOver") | [
                "\(.by) has handed this request over from \(.from) to you.", (.reason | select(. != "")), "",
                "Please approve or reject it:", "", property("link"), "",
                (.details[] | "\(.label): \(.value)"), "",
                "The link is personal. Opening it decides nothing.", ""
              ] | join("\n")
        - to:
            uri: outbox:hand-over
            parameters:
              to: ${variable.approver}
              subject: "Approval needed: ${variable.title}"
