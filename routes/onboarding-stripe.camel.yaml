# yaml-language-server: $schema=waybill.schema.json
# Stripe's steps of onboarding.camel.yaml.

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
              - to: direct:onboarding-refuse-member
              - setBody:
                  jq: 'variable("person") | {email, name, metadata: {waybill_run: variable("tag")} }'
              - to: destination:stripe?path=/v1/customers&fail=400,402,403,404
              - setVariable: {name: customerId, jq: .id}
        - to: durable:onboarding-card

# The body is Stripe's list of customers. It matches an address only in the same case, so the store
# has the customer of each member as well.
- route:
    id: onboarding-refuse-member
    from:
      uri: direct:onboarding-refuse-member
      steps:
        - setVariable: {name: listed, jq: "[.data[].id]"}
        - to: store:get?key=member-${variable.memberHash}
        - split:
            jq: variable("listed") + [strings] | unique
            stopOnException: true
            steps:
              - setVariable: {name: other, jq: .}
              - to:
                  uri: destination:stripe
                  parameters: {method: GET, path: /v1/subscriptions, query: "customer={other}, price={{waybill.stripe.price}}", success: "200,400,404"}
              - filter:
                  jq: any(.data[]?; .status != "canceled" and .status != "incomplete_expired")
                  steps:
                    - to: run:fail?cause=this address is already a member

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
        # A bank debit could settle days after the undo.
        - filter:
            jq: .type != "card"
            steps:
              - to: run:fail?cause=the paymentMethod is not a card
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
                      payment_settings: {payment_method_types: ["card"]},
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
