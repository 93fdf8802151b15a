# The routes under which deadlines-schema-13.zip and deadlines-schema-15.zip were written. Each flow has
# one run. The runs began at 2027-02-01T00:00Z, and each database is from three days later.

# It has had the signal 1, its second wait has timed out, and its third ends on day 5.
- from:
    uri: durable:signals?api=true
    steps:
      - to: run:await?key=news
      - setVariable: {name: first, jq: .}
      - to: run:await?key=news&for=1d
      - setVariable: {name: second, jq: .}
      - to: run:await?key=news&for=4d
      - setBody: {jq: '[variable("first"), variable("second"), .]'}

# Its first wait has timed out, and its second ends on day 6.
- from:
    uri: durable:reminded?api=true
    steps:
      - to: approval:open?approver=ann@example.com&title=Reminded
      - to: durable:reminded-wait
- from:
    uri: durable:reminded-wait
    steps:
      - to: approval:await?for=2d
      - setVariable: {name: first, jq: .decision}
      - to: approval:await?for=4d&retire=true
      - setBody: {jq: '[variable("first"), .decision, .asked]'}

# It has asked and waits in one step. A hand-over to dan on day 3 has moved its deadline to day 7.
- from:
    uri: durable:handed?api=true
    steps:
      - to: approval:open?approver=bob@example.com&title=Handed
      - to: approval:await?for=4d

# Its question is approved, and the step that awaits it begins on day 200.
- from:
    uri: durable:decided?api=true
    steps:
      - to: approval:open?approver=cat@example.com&title=Decided
      - to: durable:decided-wait?delay=200d
- from:
    uri: durable:decided-wait
    steps:
      - to: approval:await
      - setBody: {jq: '{decision, comment}'}
