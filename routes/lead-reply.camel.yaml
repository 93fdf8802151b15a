# yaml-language-server: $schema=waybill.schema.json
# What the sender of a lead hears, by waybill.lead.replies: none, problems or all.

# A mail that could not be read.
- route:
    id: lead-held
    precondition: "'{{waybill.lead.replies:none}}' !=~ 'none' && '{{needs:imap.allowed-senders}}' == 'true'"
    from:
      uri: durable:lead-held?event=held
      steps:
        - setVariable:
            name: example
            jq: |
              {
                "lead": "{\"First\": \"Ann\", \"Last\": \"Example\", \"Phone\": \"555 0100\", \"Company\": \"Example Inc\"}",
                "lead-form": "First name: Ann\nLast name: Example\nPhone: 555 0100\nCompany: Example Inc",
                "lead-sheet": "First name,Last name,Phone,Company\nAnn,Example,555 0100,Example Inc"
              }[.step]
        - filter:
            jq: variable("example") != null and variable("messageId") != null and variable("row") == null
            steps:
              - setVariable:
                  name: answer
                  jq: |
                    "No record was made from your mail, because \(.cause | rtrimstr(".")).\n\n"
                    + "Please send a new mail with the same subject. "
                    + if .step == "lead-sheet" then "An attached .csv or .xlsx file like this works:" else "A text like this works:" end
                    + "\n\n\(variable("example"))\n"
              - to: direct:lead-answer

# A lead that has become a record. The body is Flowfinity's reply. A row tells its sheet instead.
- route:
    id: lead-confirm
    from:
      uri: direct:lead-confirm
      steps:
        - choice:
            when:
              - jq: variable("row") != null
                steps:
                  - to: run:signal?key=recorded-${variable.row}
              - jq: variable("messageId") != null
                steps:
                  - setVariable:
                      name: answer
                      jq: '"Thank you. Your lead is now \((objects | .RecordID | values | "record \(.)") // "a record") in Flowfinity.\n"'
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
        - setVariable:
            name: answer
            jq: |
              def section($heading; lines):
                [lines] | select(. != []) | "", $heading, .[:200][], (select(length > 200) | "And \(length - 200) more.");
              [
                "Rows taken from your sheet: \(map(select(.problem == null)) | length) of \(length).",
                section("These were not. Please correct them, and send only them again:";
                  .[] | select(.problem) | "Row \(.row): \(.problem)."),
                section("These are now records in Flowfinity:"; .[] | select(.record) | "Row \(.row): record \(.record)"),
                section("These are still on their way. Do not send them again:";
                  .[] | select(has("record") and .record == null) | "Row \(.row)"),
                ""
              ] | join("\n")
        - to: direct:lead-answer

# Each mail gets one reply, whatever becomes of it afterwards.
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
        - setBody: {variable: answer}
        - to: outbox:reply?reply=true
