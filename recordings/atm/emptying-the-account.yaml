format: 2
scenario: Emptying the account
state:
  changes:
    /atm/balance: 0
    /atm/cash_dispensed: 100
    /atm/transactions/0/amount: 100
    /atm/transactions/0/reference: ''
    /atm/transactions/0/type: Withdrawal
steps:
- step: Given I open "/atm"
  do:
  - open: /atm
- step: When I click "Withdraw all"
  do:
  - click: button "Withdraw all"
    sends: POST /atm/withdrawals/all
    seen: before button "Close account"
- step: Then the ATM dispenses £100
  expect:
  - text: Dispensed £100
- step: And my balance is £0
  expect:
  - labelled: balance
    is: '£0'
end: true
