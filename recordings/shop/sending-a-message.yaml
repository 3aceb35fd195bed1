format: 2
scenario: Sending a message
state:
  changes:
    /shop/messages/0/email: noor@example.com
    /shop/messages/0/message: |-
      Does the linen shirt shrink in the wash?
      I am between two sizes.
    /shop/messages/0/name: Noor Haddad
    /shop/messages/0/topic: Sizing
steps:
- step: Given I open "/shop"
  do:
  - open: /shop
- step: When I follow "Contact"
  do:
  - click: link "Contact"
    seen: after link "Express order", before link "Cart", to /shop/contact
- step: 'And I fill in the following:'
  table:
  - [Name, Noor Haddad]
  - [Email, noor@example.com]
  - [Topic, Sizing]
  do:
  - fill: textbox "Name"
    with: Noor Haddad
    seen: before textbox "Email", sent as name
  - fill: textbox "Email"
    with: noor@example.com
    seen: after textbox "Name", before combobox "Topic", sent as email
  - select: combobox "Topic"
    options: [Sizing]
    seen: after textbox "Email", before textbox "Message", sent as topic
- step: 'And I fill in "Message" with:'
  doc_string: |-
    Does the linen shirt shrink in the wash?
    I am between two sizes.
  do:
  - fill: textbox "Message"
    with: |-
      Does the linen shirt shrink in the wash?
      I am between two sizes.
    seen: after combobox "Topic", before button "Send message", sent as message
- step: And I click "Send message"
  do:
  - click: button "Send message"
    sends: POST /shop/contact
    seen: after textbox "Message"
- step: Then I should see "Message sent"
  expect:
  - text: Message sent
end: true
