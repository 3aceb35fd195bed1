format: 2
scenario: Refusing to pay out 101
state:
  changes: {}
steps:
- step: Given I open "/atm"
  do:
  - open: /atm
- step: When the customer types "101" as the amount
  do:
  - fill: textbox "Amount"
    with: '101'
    seen: before textbox "Reference", sent as amount
- step: And she presses the "Withdraw" button
  do:
  - click: button "Withdraw"
    tries: POST /atm/withdrawals
    seen: after textbox "Reference", before button "Deposit"
- step: Then she sees "Insufficient funds"
  expect:
  - text: Insufficient funds
- step: And the "Balance" is "£100"
  expect:
  - labelled: Balance
    is: '£100'
end: true
