# yaml-language-server: $schema=waybill.schema.json
# POST /api/flows/onboarding: a paying member in Stripe, Mailchimp and Microsoft Entra, or nothing.
#
#   1. Check the address                                 this file
#   2. to 4. Customer, card and subscription             onboarding-stripe.camel.yaml
#   5. Member                                            onboarding-mailchimp.camel.yaml
#   6. Guest                                             onboarding-graph.camel.yaml
#   7. First payment                                     onboarding-stripe.camel.yaml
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
        - to: run:describe?title=${jq(.firstName)} ${jq(.lastName)}, ${jq(.email)}
        - filter:
            jq: .email | isMailAddress | not
            steps:
              - to: run:fail?cause=the email is not a mail address
        # The signs that Graph does not take in an invitation.
        - filter:
            jq: .email | test("[~!#$%^&*+=/|?{}]|^-|-@")
            steps:
              - to: run:fail?cause=the email has a sign that Microsoft Entra does not invite, such as a plus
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

- route:
    id: onboarding-result
    from:
      uri: direct:onboarding-result
      steps:
        - to: run:describe?outcome=customer ${variable.customerId}
        - setBody: {variable: customerId}
        - to: store:put?key=member-${variable.memberHash}
        - setBody:
            jq: |
              {
                customerId: variable("customerId"),
                subscriptionId: variable("subscriptionId"),
                invoiceId: variable("invoiceId"),
                memberId: variable("memberHash"),
                guestId: variable("guestId"),
                inviteRedeemUrl: variable("inviteRedeemUrl")
              }
