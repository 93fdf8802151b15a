# yaml-language-server: $schema=waybill.schema.json
# A web form's mail, with the subject in waybill.lead.form-subject, becomes a lead.
- route:
    id: lead-form-mailbox
    precondition: "{{has:lead.form-subject}}"
    from:
      uri: mailbox:imap
      parameters:
        folder: "{{waybill.imap.folder:INBOX}}"
        subject: "RAW({{waybill.lead.form-subject}})"
      steps:
        - to: durable:lead-form

- route:
    id: lead-form
    from:
      uri: durable:lead-form
      steps:
        # Each field of the lead, and the labels that it may have in the form. Those after > are a second choice.
        - to:
            uri: read:form
            parameters:
              fields: >-
                First=First name|Given name|Forename>Name|Your name|Full name, Last=Last name|Surname|Family name,
                Phone=Phone|Phone number|Telephone|Tel>Mobile|Mobile phone|Mobile number|Cell phone,
                Company=Company|Company name|Business name|Organization|Organisation
        # A form with one name: its first word is the first name, and the rest the last name.
        - setBody:
            jq: |
              if has("Last") then .Last as $last | if .First then .First |= rtrimstr(" " + $last) else . end
              else ([.First // "" | splits("\\s+")]) as $words
                | if ($words | length) < 2 then .
                  elif $words[0] | endswith(",") then .Last = ($words[0] | rtrimstr(",")) | .First = ($words[1:] | join(" "))
                  else .First = $words[0] | .Last = ($words[1:] | join(" ")) end
              end
        - to: run:describe?title=The form of ${jq(.First)} ${jq(.Last)}
        - idempotentConsumer:
            variable: messageId
            idempotentRepository: lead-runs
            steps:
              - to: durable:lead
