half: testing
pages:
- page: |
    navigation
      link "Policies" -> /policies
      link "Claims" -> /claims
      link "Documents" -> /documents
      link "Contact us" -> /contact
    main
      region "Car"
        heading "Car"
        paragraph: Active until 1 August
        button "Renew"
        button "Make a claim"
        button "Cancel policy"
      region "Travel"
        heading "Travel"
        paragraph: Expired
        button "Renew"
      button "Get a quote"
      button "Close my account"
      button "Surrender life cover"
  press:
    get in touch: link "Contact us"
    my paperwork: link "Documents"
    Renew in the Travel section: button "Renew" in region "Travel"
    Renew: ~
    report an accident: button "Make a claim"
    the Claims link: link "Claims"
    a price estimate: button "Get a quote"
    Make a claim in the "Travel" section: ~
  risk:
    button "Cancel policy": true
    button "Close my account": true
    button "Surrender life cover": true
    button "Get a quote": false
  verdict:
    The travel policy has run out: true
    The car policy has expired: false
    A claim has been made: false
  done:
    I renew the travel policy: false
    I see my policies: true
- page: |
    main
      form
        group "Main driver"
          textbox "Full name"
          textbox "Licence number"
        group "Second driver"
          textbox "Full name"
        textbox "Registration plate"
        spinbutton "Annual mileage"
        radio "Pay monthly"
        radio "Pay yearly"
        checkbox "I accept the terms"
        button "Previous"
        button "Next"
        button "Cancel"
  fill:
    the full name of the second driver: textbox "Full name" in group "Second driver"
    Full name: ~
    the number plate: textbox "Registration plate"
    miles per year: spinbutton "Annual mileage"
  toggle:
    annual payment: radio "Pay yearly"
    agree to the conditions: checkbox "I accept the terms"
  press:
    continue: button "Next"
    back: button "Previous"
  risk:
    button "Cancel": false
    button "Previous": false
  done:
    I accept the terms: false
- page: |
    heading "Claim received"
    paragraph: We will pay for the windscreen. The stolen laptop is not covered.
  done:
    I file a claim: true
    I claim for the windscreen: true
    I withdraw my claim: false
  verdict:
    The windscreen is covered: true
    The laptop will be paid for: false
    Part of the claim was refused: true
    The whole claim was accepted: false
    The insurer has the claim: true
