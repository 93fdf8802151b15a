# yaml-language-server: $schema=waybill.schema.json
# Each row of a CSV or XLSX attachment becomes a lead. The mail has the subject in waybill.lead.sheet-subject.
- route:
    id: lead-sheet-mailbox
    precondition: "{{has:lead.sheet-subject}}"
    from:
      uri: mailbox:imap
      parameters:
        folder: "{{waybill.imap.folder:INBOX}}"
        subject: "RAW({{waybill.lead.sheet-subject}})"
      steps:
        - to: durable:lead-sheet

- route:
    id: lead-sheet
    from:
      uri: durable:lead-sheet
      parameters:
        concurrentConsumers: 1 # a large sheet takes much of the heap
      steps:
        # Each field of the lead, and the headings that it may have in the sheet.
        - to:
            uri: read:table
            parameters:
              byRow: true
              fields: >-
                First=First name|Given name|Forename>Name, Last=Last name|Surname|Family name,
                Phone=Phone|Phone number|Telephone|Tel>Mobile|Mobile phone|Mobile number|Cell phone,
                Company=Company|Company name|Business name|Organization|Organisation
        - setVariable: {name: count, jq: '"\(length) rows" + (map(select(.problem)) | if . == [] then "" else ", \(length) of them held" end)'}
        - to: run:describe?outcome=${variable.count}
        # A row's transaction id is the mail's, with the row's number.
        - split:
            jq: .
            streaming: true
            steps:
              - setVariable: {name: row, jq: '"\(variable("messageId"))#\(.row)"'}
              - choice:
                  when:
                    - jq: .problem == null
                      steps:
                        - setBody: {jq: .values}
                        - idempotentConsumer: {variable: row, idempotentRepository: lead-runs, steps: [to: "durable:lead"]}
                  otherwise:
                    steps:
                      - setVariable: {name: bad, jq: "{row, problem, cells}"}
                      - setBody: {jq: .draft}
                      - idempotentConsumer: {variable: row, idempotentRepository: lead-bad-row-runs, steps: [to: "durable:lead-bad-row"]}
        - to: direct:lead-sheet-answer

# A bad row is held alone, until a person corrects it.
- route:
    id: lead-bad-row
    from:
      uri: durable:lead-bad-row
      steps:
        - setVariable: {name: bad, jq: 'if type == "object" and .problem != null then . elif variable("corrected") // false then null else variable("bad") end'}
        - filter:
            jq: variable("bad") != null
            steps:
              - setVariable: {name: cells, jq: 'variable("bad") | "Row \(.row): \(.cells | join(" | "))"'}
              - setVariable: {name: cause, jq: 'variable("bad") | "row \(.row): \(.problem)"'}
              - to: run:describe?title=${variable.cells}
              - to: run:hold?cause=${variable.cause}
        - to: read:json?fields=First,Last,Phone,Company
        - idempotentConsumer: {variable: row, idempotentRepository: lead-runs, steps: [to: "durable:lead"]}
