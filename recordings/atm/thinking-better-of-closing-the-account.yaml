format: 2
scenario: Thinking better of closing the account
state:
  changes: {}
steps:
- step: Given I open "/atm"
  do:
  - open: /atm
- step: When I click "Close account"
  do:
  - click: button "Close account"
    seen: after button "Withdraw all"
- step: And I click "Keep my account"
  do:
  - click: button "Keep my account"
    seen: before button "Yes, close it"
- step: Then I should not see "Account closed"
  expect:
  - no_text: Account closed
    anchor: heading "Harbour Bank ATM"
- step: And my balance is £100
  expect:
  - labelled: balance
    is: '£100'
end: true
