# Test cases for lead.camel.yaml. "waybill test" runs them, and docs/testing.md explains them.
cases:
  - name: The sample mail becomes the request that Flowfinity expects
    replies:
      - {to: flowfinity, body: {RecordID: "4711"}}
    steps:
      - mail:
          id: sample@example.org
          subject: Flowfinity Actions operation
          text: "{'First':'John', 'Last':'Smith', 'Phone':'123456', 'Company':'Example Inc'}"
    expect:
      calls:
        - to: flowfinity
          method: POST
          headers: {onbehalfof: msflow, content-type: application/json}
          body:
            RecordID: null
            ExternalTransactionId: sample@example.org
            FirstName: John
            LastName: Smith
            BusinessPhone: "123456"
            Company: Example Inc
            FirstContact: "2026-01-05T09:00:00.000"
      runs:
        - {flow: lead, state: done, title: "John Smith, Example Inc", outcome: record 4711}
      mails: []
      alerts: ""

  - name: A mail that comes twice makes one record
    steps:
      - mail: &twice {id: twice@example.org, subject: Flowfinity Actions operation, text: '{"Last": "Smith"}'}
      - mail: *twice
    expect:
      calls: [{to: flowfinity}]

  - name: A lead waits out an outage, and the operator hears of it and of its end
    replies:
      - {to: flowfinity, times: 2, status: 500, headers: {x-error-message: Database is in maintenance}}
    steps:
      - request: {flow: lead, key: order-17, body: {Last: Smith}}
      - wait: 1h
    expect:
      calls:
        - body: {ExternalTransactionId: "api:lead:tester:order-17"}
        - body: {ExternalTransactionId: "api:lead:tester:order-17"}
        - body: {ExternalTransactionId: "api:lead:tester:order-17"}
      runs: [{state: done}]
      alerts: "*flowfinity answered 500: Database is in maintenance*all is well again*"

  - name: A failure that is over in a moment alerts nobody
    replies:
      - {to: flowfinity, times: 1, blip: true, status: 503}
    steps:
      - request: {flow: lead, body: {Last: Smith}}
    expect:
      calls: [{to: flowfinity}, {to: flowfinity}]
      runs: [{state: done}]
      alerts: ""

  - name: A mail without JSON is held for a person
    steps:
      - mail: {subject: Flowfinity Actions operation, text: Please call me.}
    expect:
      calls: []
      runs: [{state: held, cause: the mail has no JSON object in its text or attachments}]
      alerts: "*1 for a person*"
