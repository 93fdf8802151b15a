# yaml-language-server: $schema=waybill.schema.json
# What the sender of a lead hears, by waybill.lead.replies: none, problems or all. The texts are in mails/.

# A mail that could not be read.
- route:
    id: lead-held
    precondition: "'{{waybill.lead.replies:none}}' !=~ 'none' && '{{needs:imap.allowed-senders}}' == 'true'"
    from:
      uri: durable:lead-held?event=held
      steps:
        - filter:
            jq: (.step | test("^lead(-form|-sheet)?$")) and variable("messageId") != null and variable("row") == null
            steps:
              - setBody: {jq: '{step, cause: (.cause | rtrimstr("."))}'}
              - to: direct:lead-answer

# Such a mail, or a sheet's bad row, has been taken after all. Its sender must not send it again.
- route:
    id: lead-mended
    precondition: "'{{waybill.lead.replies:none}}' !=~ 'none' && '{{needs:imap.allowed-senders}}' == 'true'"
    from:
      uri: durable:lead-mended?event=mended
      steps:
        - filter:
            jq: variable("messageId") != null and (.step == "lead-bad-row" or ((.step | test("^lead(-form|-sheet)?$")) and variable("row") == null))
            steps:
              - setBody: {jq: '{row: (variable("row") // "" | split("#")[-1])}'}
              - to: run:describe?title=Reply to ${variable.sender}, whose mail was put right
              - to: outbox:reply?reply=true&template=mails/lead-mended.txt

# A lead that has become a record. A row tells its sheet instead.
- route:
    id: lead-done
    precondition: "'{{waybill.lead.replies:none}}' =~ 'all'"
    from:
      uri: durable:lead-done?event=done
      steps:
        - filter:
            jq: (.flow == "lead" or .step == "lead-post") and variable("messageId") != null
            steps:
              - choice:
                  when:
                    - jq: variable("row") != null
                      steps:
                        - setBody: {jq: .result}
                        - to: run:signal?key=recorded-${variable.row}
                  otherwise:
                    steps:
                      - to: direct:lead-answer

# A sheet gets one summary. The body is the list of its rows.
- route:
    id: lead-sheet-answer
    from:
      uri: direct:lead-sheet-answer
      steps:
        - setVariable: {name: replies, constant: "{{waybill.lead.replies:none}}"}
        - choice:
            when:
              - jq: (variable("replies") | ascii_downcase) == "all"
                steps:
                  - split: {jq: "map({row, problem})", streaming: true, steps: [to: "durable:lead-sheet-row"]}
                  - to: durable:lead-sheet-summary?join=true
              - jq: (variable("replies") | ascii_downcase) == "problems" and any(.problem != null)
                steps:
                  - setBody: {jq: "map({row, problem})"}
                  - to: durable:lead-sheet-summary
        - setBody: {jq: "{rows: length}"}

# The summary waits a day for a row's record.
- route:
    id: lead-sheet-row
    from:
      uri: durable:lead-sheet-row?concurrentConsumers=64
      steps:
        - filter:
            jq: .problem == null
            steps:
              - setVariable: {name: number, jq: .row}
              - to: "run:await?key=recorded-${variable.messageId}#${variable.number}&for=1d"
              - setBody: {jq: '{row: variable("number"), record: ((objects | .RecordID) // null)}'}

- route:
    id: lead-sheet-summary
    from:
      uri: durable:lead-sheet-summary
      steps:
        - setBody:
            jq: |
              def listed(wanted): map(select(wanted)) | {count: length, rows: .[:200], more: (length - 200)};
              {
                all: length,
                taken: (map(select(.problem == null)) | length),
                bad: listed(.problem),
                recorded: listed(.record),
                waiting: listed(has("record") and .record == null)
              }
        - to: direct:lead-answer

# Each mail gets one of these replies.
- route:
    id: lead-answer
    from:
      uri: direct:lead-answer
      steps:
        - idempotentConsumer: {variable: messageId, idempotentRepository: lead-reply-runs, steps: [to: "durable:lead-reply"]}

- route:
    id: lead-reply
    from:
      uri: durable:lead-reply
      steps:
        - to: run:describe?title=Reply to ${variable.sender} on ${variable.subject}
        - choice:
            when:
              - jq: variable("answer") != null # a stored reply that has its text already
                steps: [setBody: {jq: 'variable("answer") // ""'}, to: "outbox:reply?reply=true"]
              - jq: has("cause")
                steps: [to: "outbox:reply?reply=true&template=mails/lead-held.txt"]
              - jq: has("taken")
                steps: [to: "outbox:reply?reply=true&template=mails/lead-sheet.txt"]
            otherwise:
              steps: [to: "outbox:reply?reply=true&template=mails/lead-recorded.txt"]
