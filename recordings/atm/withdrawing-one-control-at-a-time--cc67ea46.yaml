format: 2
scenario: Withdrawing, one control at a time
state:
  changes:
    /atm/balance: 70
    /atm/cash_dispensed: 30
    /atm/transactions/0/amount: 30
    /atm/transactions/0/reference: ''
    /atm/transactions/0/type: Withdrawal
steps:
- step: Given I open "/atm"
  do:
  - open: /atm
- step: When I fill in "Amount" with "30"
  do:
  - fill: textbox "Amount"
    with: '30'
    seen: before textbox "Reference", sent as amount
- step: And I click "Withdraw"
  do:
  - click: button "Withdraw"
    sends: POST /atm/withdrawals
    seen: after textbox "Reference", before button "Deposit"
- step: Then I should see "Dispensed £30"
  expect:
  - text: Dispensed £30
- step: And the "Balance" should be "£70"
  expect:
  - labelled: Balance
    is: '£70'
end: true
