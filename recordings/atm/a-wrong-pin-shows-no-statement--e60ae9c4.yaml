format: 2
scenario: A wrong PIN shows no statement
state:
  changes:
    /atm/wrong_pins: 1
steps:
- step: Given I open "/atm"
  do:
  - open: /atm
- step: When I type "1111" into "PIN"
  do:
  - fill: textbox "PIN"
    with: '1111'
    seen: before button "Show statement", sent as pin
- step: And I click "Show statement"
  do:
  - click: button "Show statement"
    tries: POST /atm/statements
    seen: after textbox "PIN"
- step: Then I should see "Incorrect PIN"
  expect:
  - text: Incorrect PIN
- step: But I should not see "PIN accepted"
  expect:
  - no_text: PIN accepted
end: true
