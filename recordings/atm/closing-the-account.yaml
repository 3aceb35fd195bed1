format: 2
scenario: Closing the account
state:
  changes:
    /atm/account_closed: true
    /atm/balance: 0
    /atm/cash_dispensed: 100
    /atm/transactions/0/amount: 100
    /atm/transactions/0/reference: Closing balance
    /atm/transactions/0/type: Withdrawal
steps:
- step: Given I open "/atm"
  do:
  - open: /atm
- step: When I click "Close account"
  do:
  - click: button "Close account"
    seen: after button "Withdraw all"
- step: And I click "Yes, close it"
  do:
  - click: button "Yes, close it"
    sends: POST /atm/closure
    seen: after button "Keep my account"
- step: Then I should see "Account closed"
  expect:
  - text: Account closed
end: true
