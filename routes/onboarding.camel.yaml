# POST /api/flows/onboarding: a paying member in Stripe, Mailchimp and Microsoft Entra, or nothing.
#
# Each step names its undo, which stands right below it. A status under "fail" is a refusal: the
# undos then run, newest first. Anything else is tried again until the deadline. A step may run
# twice, so it looks before it creates; an undo may run for a step that did nothing.

# Runs before the request is stored.
- route:
    id: onboarding-check
    from:
      uri: direct:onboarding-check
      steps:
        - to: read:json?fields=email,firstName,lastName,paymentMethod
        - filter:
            jq: hasCardNumber
            steps:
              - to:
                  uri: run:fail
                  parameters:
                    cause: it holds a card number. Send a Stripe PaymentMethod id instead.

# 1. Check the address
- route:
    id: onboarding
    precondition: >-
      {{needs:stripe.api-key, stripe.price, mailchimp.api-key, mailchimp.list,
      graph.token-url, graph.client-id, graph.client-secret, graph.redirect-url}}
    from:
      uri: durable:onboarding
      parameters:
        api: true
        check: direct:onboarding-check
        deadline: "{{waybill.onboarding.deadline:20h}}"
      steps:
        - to: read:json?fields=email,firstName,lastName,paymentMethod
        - setBody:
            jq: '{email, firstName, lastName, paymentMethod} | map_values(. // "" | trim)'
        - filter:
            jq: .email | isMailAddress | not
            steps:
              - to: run:fail?cause=the email is not a mail address
        - filter:
            jq: .paymentMethod | test("^pm_\\w+$") | not
            steps:
              - to: run:fail?cause=the paymentMethod is not a Stripe PaymentMethod id
        - setVariable: {name: person, jq: '. + {name: ("\(.firstName) \(.lastName)" | trim)}'}
        - setVariable: {name: email, jq: .email}
        - setVariable: {name: memberHash, jq: .email | ascii_downcase | md5}
        - setVariable: {name: tag, jq: 'variable("runKey") + variable("receivedAt") | digest'}
        # One at a time for an address, or one run's undo could remove what another relies on.
        - to: run:exclusive?key=${variable.memberHash}
        - to: durable:onboarding-customer

# 2. Create the Stripe customer
- route:
    id: onboarding-customer
    from:
      uri: durable:onboarding-customer
      parameters:
        undo: durable:onboarding-customer-undo
        makes: Stripe customer {customerId}
      steps:
        - to: direct:onboarding-find-customer
        - filter:
            jq: variable("customerId") == null
            steps:
              - setBody:
                  jq: 'variable("person") | {email, name, metadata: {waybill_run: variable("tag")} }'
              - to: destination:stripe?path=/v1/customers&fail=400,402,403,404
              - setVariable: {name: customerId, jq: .id}
        - to: durable:onboarding-card

- route:
    id: onboarding-customer-undo
    from:
      uri: durable:onboarding-customer-undo
      steps:
        - filter:
            jq: variable("customerId") == null
            steps:
              - to: direct:onboarding-find-customer
        - filter:
            jq: variable("customerId") != null
            steps:
              - to: destination:stripe?method=DELETE&path=/v1/customers/{customerId}&success=200,404

- route:
    id: onboarding-find-customer
    from:
      uri: direct:onboarding-find-customer
      steps:
        - to:
            uri: destination:stripe
            parameters:
              method: GET
              path: /v1/customers
              query: email={email}, limit=100
        - setVariable:
            name: customerId
            jq: .data | map(select(.metadata.waybill_run == variable("tag")))[0].id

# 3. Attach the card
- route:
    id: onboarding-card
    from:
      uri: durable:onboarding-card
      parameters:
        undo: durable:onboarding-card-undo
        makes: the card {paymentMethod} on that customer
      steps:
        - setVariable: {name: paymentMethod, jq: 'variable("person").paymentMethod'}
        - setBody: {jq: '{customer: variable("customerId")}'}
        - to: destination:stripe?path=/v1/payment_methods/{paymentMethod}/attach&fail=400,402,403,404
        - setVariable: {name: cardId, jq: .id}
        - to: durable:onboarding-subscription

# Detaching spoils a card for good, so one that this step did not surely attach is left to go with
# the customer. A repeat gives 400.
- route:
    id: onboarding-card-undo
    from:
      uri: durable:onboarding-card-undo
      steps:
        - filter:
            jq: variable("cardId") != null
            steps:
              - setBody: {jq: "{}"}
              - to: destination:stripe?path=/v1/payment_methods/{cardId}/detach&success=200,400,404

# 4. Create the subscription. It starts incomplete, so nothing is charged yet.
- route:
    id: onboarding-subscription
    from:
      uri: durable:onboarding-subscription
      parameters:
        undo: durable:onboarding-subscription-undo
        makes: Stripe subscription {subscriptionId}
      steps:
        - to: direct:onboarding-find-subscription
        - filter:
            jq: .id == null
            steps:
              - setBody:
                  jq: |
                    {
                      customer: variable("customerId"),
                      items: [{price: "{{waybill.stripe.price}}"}],
                      default_payment_method: variable("cardId"),
                      payment_behavior: "default_incomplete",
                      metadata: {waybill_run: variable("tag")}
                    }
              - to: destination:stripe?path=/v1/subscriptions&fail=400,402,403,404
        - setVariable: {name: subscriptionId, jq: .id}
        - setVariable: {name: invoiceId, jq: .latest_invoice}
        - to: durable:onboarding-member-lookup

- route:
    id: onboarding-subscription-undo
    from:
      uri: durable:onboarding-subscription-undo
      steps:
        - to: direct:onboarding-find-subscription
        - setVariable: {name: subscriptionId, jq: .id}
        - filter:
            jq: .id != null
            steps:
              - to: destination:stripe?method=DELETE&path=/v1/subscriptions/{subscriptionId}&success=200,404

- route:
    id: onboarding-find-subscription
    from:
      uri: direct:onboarding-find-subscription
      steps:
        - to:
            uri: destination:stripe
            parameters:
              method: GET
              path: /v1/subscriptions
              query: customer={customerId}
        - setBody:
            jq: .data | map(select(.status != "canceled" and .status != "incomplete_expired"))[0] // {}

# 5. Add the Mailchimp member. Someone who is on the list, even unsubscribed, stays as they are.
- route:
    id: onboarding-member-lookup
    from:
      uri: durable:onboarding-member-lookup
      steps:
        - to:
            uri: destination:mailchimp
            parameters:
              method: GET
              path: /3.0/lists/{{waybill.mailchimp.list}}/members/{memberHash}
              success: 200,404
              fail: 400
        - choice:
            when:
              - simple: ${header.CamelHttpResponseCode} == 404
                steps:
                  - to: durable:onboarding-member
              - jq: .status == "archived" # as an earlier undo leaves them
                steps:
                  - to: durable:onboarding-member
            otherwise:
              steps:
                - to: durable:onboarding-guest-lookup

- route:
    id: onboarding-member
    from:
      uri: durable:onboarding-member
      parameters:
        undo: durable:onboarding-member-undo
        makes: Mailchimp member {memberHash}
      steps:
        - setBody:
            jq: |
              variable("person") | {
                email_address: .email,
                status_if_new: "subscribed",
                merge_fields: {FNAME: .firstName, LNAME: .lastName}
              }
        - to:
            uri: destination:mailchimp
            parameters:
              method: PUT
              path: /3.0/lists/{{waybill.mailchimp.list}}/members/{memberHash}
              fail: 400,404,422
        - to: durable:onboarding-guest-lookup

# This archives. Permanent deletion would block the address for good. 405 is "archived already".
- route:
    id: onboarding-member-undo
    from:
      uri: durable:onboarding-member-undo
      steps:
        - to:
            uri: destination:mailchimp
            parameters:
              method: DELETE
              path: /3.0/lists/{{waybill.mailchimp.list}}/members/{memberHash}
              success: 200,204,404,405

# 6. Invite the Entra guest. Someone who is in the directory stays as they are.
- route:
    id: onboarding-guest-lookup
    from:
      uri: durable:onboarding-guest-lookup
      steps:
        - to: direct:onboarding-find-guest
        - choice:
            when:
              - jq: variable("guestId") == null
                steps:
                  - to: durable:onboarding-guest
            otherwise:
              steps:
                - to: durable:onboarding-payment

- route:
    id: onboarding-guest
    from:
      uri: durable:onboarding-guest
      parameters:
        undo: durable:onboarding-guest-undo
        makes: Entra guest {guestId}
      steps:
        - to: direct:onboarding-find-guest
        - filter:
            jq: variable("guestId") == null
            steps:
              # An invitation with an unclear end may not show yet.
              - to: run:wait?for={{waybill.graph.lag-delay}}&since=${variable.unclearAt}
              - setBody:
                  jq: |
                    variable("person") | {
                      invitedUserEmailAddress: .email,
                      invitedUserDisplayName: (if .name == "" then .email else .name end),
                      inviteRedirectUrl: "{{waybill.graph.redirect-url}}"
                    }
              - to: destination:graph?path=/v1.0/invitations&success=201&fail=400,403,404&redeliver=false
              - setVariable: {name: guestId, jq: .invitedUser.id}
        - to: durable:onboarding-payment

- route:
    id: onboarding-guest-undo
    from:
      uri: durable:onboarding-guest-undo
      steps:
        - filter:
            jq: variable("guestId") == null
            steps:
              - to: direct:onboarding-find-guest
        - filter:
            jq: variable("guestId") != null
            steps:
              # An invitation can resolve to an older user, who has the address as an alias.
              - to:
                  uri: destination:graph
                  parameters:
                    method: GET
                    path: /v1.0/users/{guestId}
                    query: $select=createdDateTime
                    success: 200,4xx
              - filter:
                  jq: (.createdDateTime // "9999") < (variable("receivedAt")[:19] + "Z" | fromdateiso8601 - 300 | todateiso8601)
                  steps:
                    - stop: {}
              - to: destination:graph?method=DELETE&path=/v1.0/users/{guestId}&success=204,404
        # Not finding the guest may be lag: look again once that is over.
        - filter:
            simple: ${header.CamelHttpResponseCode} != 204
            steps:
              - to: run:wait?for={{waybill.graph.lag-delay}}&since=${variable.triedAt}

- route:
    id: onboarding-find-guest
    from:
      uri: direct:onboarding-find-guest
      steps:
        - setVariable:
            name: filter
            jq: |
              "mail eq '\(variable("email") | gsub("'"; "''"))'"
        - to:
            uri: destination:graph
            parameters:
              method: GET
              path: /v1.0/users
              query: $filter={filter}
              fail: 400,403
        - setVariable: {name: guestId, jq: ".value[0].id"}

# 7. Take the first payment. It comes last, so a run that is undone has charged nothing.
- route:
    id: onboarding-payment
    from:
      uri: durable:onboarding-payment
      parameters:
        undo: durable:onboarding-payment-undo
        makes: perhaps a payment of the invoice {invoiceId}
      steps:
        - to: destination:stripe?method=GET&path=/v1/invoices/{invoiceId}
        - filter:
            jq: .status != "paid"
            steps:
              - setBody: {jq: "{}"}
              - to: destination:stripe?path=/v1/invoices/{invoiceId}/pay&success=200,402&fail=400,403,404&redeliver=false
              - filter:
                  jq: .error != null
                  steps:
                    - setVariable: {name: declined, jq: .error.message // "declined"}
                    - to: "run:fail?cause=the payment was declined: ${variable.declined}"
              - filter:
                  jq: .status != "paid"
                  steps:
                    - throwException:
                        exceptionType: java.lang.IllegalStateException
                        message: the payment is still being processed
        - to: direct:onboarding-result

# No refund. If the payment went through after all, the onboarding is whole and stays.
- route:
    id: onboarding-payment-undo
    from:
      uri: durable:onboarding-payment-undo
      steps:
        - to: destination:stripe?method=GET&path=/v1/invoices/{invoiceId}&success=200,404
        - choice:
            when:
              - jq: .status == "paid"
                steps:
                  - to: direct:onboarding-result
                  - to: run:keep
              - jq: variable("declined") == null # a payment may still be under way
                steps:
                  - to: run:wait?for=15s&since=${variable.triedAt}

- route:
    id: onboarding-result
    from:
      uri: direct:onboarding-result
      steps:
        - setBody:
            jq: |
              {
                customerId: variable("customerId"),
                subscriptionId: variable("subscriptionId"),
                invoiceId: variable("invoiceId"),
                memberId: variable("memberHash"),
                guestId: variable("guestId")
              }
