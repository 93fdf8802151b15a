# Test cases for lead-poll.camel.yaml. "start" stands for one tick, and "schedules" lets the clock tick.
cases:
  - name: Each contact of each page becomes one record, and a bad one is held alone
    replies:
      - to: contacts
        path: "*?page=2"
        headers: {Link: '<?page=3>; rel="next"'}
        body: {contacts: [{id: 2, created: "2026-01-02T00:00:00Z", lastName: Roth}, {note: no name}]}
      - {to: contacts, path: "*?page=3", body: {contacts: []}}
      - {to: contacts, body: {contacts: [{id: 3, created: "2026-01-03T00:00:00Z", lastName: Lee}], next: "?page=2"}}
    steps:
      - start: {flow: lead-poll}
    expect:
      calls:
        - {to: contacts, method: GET, path: "?since=1970-01-01T00:00:00Z"}
        - {to: contacts, path: "*?page=2"}
        - {to: contacts, path: "*?page=3"}
        - {to: flowfinity, body: {ExternalTransactionId: "contact:3", LastName: Lee}}
        - {to: flowfinity, body: {ExternalTransactionId: "contact:2", LastName: Roth}}
      runs:
        - {flow: lead-poll, state: done, result: {newest: "2026-01-03T00:00:00Z"}}
        - {state: done}
        - {state: done}
        - {state: held, cause: "*are all empty"}

  - name: The next tick asks from the cursor on, and a contact that is listed again starts nothing
    schedules: [lead-poll]
    replies:
      - {to: contacts, body: {contacts: [{id: 3, created: "2026-01-03T00:00:00Z", lastName: Lee}]}}
    steps:
      - wait: 20m
    expect:
      calls:
        - {to: contacts}
        - {to: flowfinity}
        - {to: contacts, path: "?since=2026-01-03T00:00:00Z"}

  - name: The cursor is the newest time that has come, whatever its offset and fraction
    replies:
      - to: contacts
        body:
          contacts:
            - {id: 1, created: "2026-01-03T11:00:00+02:00", lastName: Roth}
            - {id: 2, created: "2026-01-03T09:30:00.25Z", lastName: Lee}
            - {id: 3, created: "2206-01-03T00:00:00Z", lastName: Typo}
            - {id: 4, created: yesterday, lastName: Sato}
    steps:
      - start: {flow: lead-poll}
    expect:
      runs:
        - {flow: lead-poll, state: done, result: {newest: "2026-01-03T09:30:00.25Z"}}
        - {state: done}
        - {state: done}
        - {state: done}
        - {state: done}

  - name: After a cursor in the future, all contacts are asked for
    replies:
      - {to: contacts, body: {contacts: []}}
    steps:
      - start: {flow: lead-poll, variables: {previous: {newest: "2206-01-03T00:00:00Z"}}}
    expect:
      calls:
        - {to: contacts, path: "?since=1970-01-01T00:00:00Z"}

  - name: A page that links to itself is held
    replies:
      - {to: contacts, body: {contacts: [], next: "?page=2"}}
    steps:
      - start: {flow: lead-poll}
    expect:
      alerts: "*the links to follow go in a circle*"

  - name: A reply without the list is held
    replies:
      - {to: contacts, body: {error: moved}}
    steps:
      - start: {flow: lead-poll}
    expect:
      alerts: "*the reply has no list named contacts. This run blocks the schedule*"
