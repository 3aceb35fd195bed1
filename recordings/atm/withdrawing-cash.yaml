format: 2
scenario: Withdrawing cash
state:
  changes:
    /atm/balance: 80
    /atm/cash_dispensed: 20
    /atm/transactions/0/amount: 20
    /atm/transactions/0/reference: ''
    /atm/transactions/0/type: Withdrawal
steps:
- step: Given I open "/atm"
  do:
  - open: /atm
- step: Given I have £100 in my account
  expect:
  - text: '£100'
    in: region "Your account"
- step: When I withdraw £20
  do:
  - fill: textbox "Amount"
    with: '20'
    seen: before textbox "Reference", sent as amount
  - click: button "Withdraw"
    sends: POST /atm/withdrawals
    seen: after textbox "Reference", before button "Deposit"
- step: Then the ATM dispenses £20
  expect:
  - text: Dispensed £20
end: true
