# yaml-language-server: $schema=waybill.schema.json
# Every so often, each new contact in the list at waybill.contacts.url becomes a lead.
#
# The service is asked with ?since=TIME for the contacts from that time on, and answers
#   {"contacts": [{"id", "created", "firstName", "lastName", "phone", "company"}], "next": LINK}
# The link to the next page may be in a Link header instead, and links that go in a circle hold the
# run. Times are like 2026-01-31T09:30:00+01:00. Change the names to your service's.

# "previous" is the body that the last done run ended with.
- route:
    id: lead-poll
    precondition: "{{needs:contacts.url}}"
    from:
      uri: durable:lead-poll
      parameters:
        every: "{{waybill.contacts.every:15m}}"
      steps:
        # Ask from where that run got to. Without such a time in the past, ask for all contacts.
        - setVariable:
            name: newest
            jq: |
              (variable("receivedAt") | fromdate) as $started
              | (variable("previous").newest | select(fromdate? <= $started)) // "1970-01-01T00:00:00Z"
        - to: destination:contacts?method=GET&query=since={newest}
        - to: direct:lead-poll-take

# Each further page is a step, so a crash repeats one page at most.
- route:
    id: lead-poll-page
    from:
      uri: durable:lead-poll-page
      steps:
        - to: destination:contacts?method=GET&follow={next}
        - to: direct:lead-poll-take

- route:
    id: lead-poll-take
    from:
      uri: direct:lead-poll-take
      steps:
        - filter:
            jq: type != "object" or (.contacts | type) != "array"
            steps:
              - to: run:hold?cause=the reply has no list named contacts
        - setVariable: {name: next, jq: '.next // property("nextLink") // ""'}
        # The next poll asks from the newest time on. A time in the future does not count, or it
        # would hide every contact until then.
        - setVariable:
            name: newest
            jq: |
              (variable("receivedAt") | fromdate) as $started
              | [variable("newest"), .contacts[].created | select(fromdate? <= $started)]
              | max_by(fromdate)
        # A contact that is listed again has the same key, and starts nothing.
        - split:
            jq: .contacts
            steps:
              - idempotentConsumer:
                  jq: '"contact:\(.id // digest)"'
                  idempotentRepository: lead-runs
                  steps:
                    - setBody: {jq: "{First: .firstName, Last: .lastName, Phone: .phone, Company: .company}"}
                    - to: durable:lead
        - setBody: {jq: '{newest: variable("newest")}'}
        - filter:
            jq: variable("next") != ""
            steps:
              - to: durable:lead-poll-page
