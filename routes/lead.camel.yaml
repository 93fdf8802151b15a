# yaml-language-server: $schema=waybill.schema.json
# A mail's JSON becomes one Flowfinity "Capture Lead" record.
# "to: durable:NAME" saves the message. The route from that name gets it, even after a crash.

# When a new email arrives
- route:
    id: lead-mailbox
    precondition: "{{needs:imap}}"
    from:
      uri: mailbox:imap
      parameters:
        folder: "{{waybill.imap.folder:INBOX}}"
        subject: Flowfinity Actions operation
      steps:
        - idempotentConsumer:
            variable: messageId
            idempotentRepository: lead-runs
            steps:
              - to: durable:lead

# Parse the JSON and write the request. POST /api/flows/lead starts here too.
- route:
    id: lead
    precondition: "{{needs:flowfinity.url, flowfinity.credentials}}"
    from:
      uri: durable:lead
      parameters:
        api: true
      steps:
        - to:
            uri: read:json
            parameters:
              fields: First, Last, Phone, Company
        # What the console and alerts call this run.
        - to: run:describe?title=${jq(.First)} ${jq(.Last)}, ${jq(.Company)}
        # Give this the shape of your site's sample request. .Name is a field of the mail's JSON.
        - setBody:
            jq: |
              {
                "RecordID": null,
                "ExternalTransactionId": variable("runKey"),
                "FirstName": .First,
                "LastName": .Last,
                "BusinessPhone": .Phone,
                "Company": .Company,
                "FirstContact": variable("receivedAt")
                  | timeIn("{{waybill.flowfinity.time-zone:}}"; "yyyy-MM-dd'T'HH:mm:ss.SSS")
              }
        - marshal:
            json:
              library: Jackson
        - to: durable:lead-post

# Post those same bytes until Flowfinity answers 200. Failures are told by alert.camel.xml.
# A repeat is safe, because defaults.properties declares ExternalTransactionId as Flowfinity's key.
- route:
    id: lead-post
    from:
      uri: durable:lead-post
      parameters:
        concurrentConsumers: "{{waybill.flowfinity.concurrency:16}}"
      steps:
        - setHeader:
            name: onbehalfof
            constant: msflow
        - to:
            uri: destination:flowfinity
            parameters:
              method: POST
              success: 200
              errorHeader: x-error-message
        - setVariable: {name: record, jq: '(objects | .RecordID | values | "record \(.)") // "a record"'}
        - to: run:describe?outcome=${variable.record}
