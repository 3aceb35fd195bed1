format: 2
scenario: Paying cash in
state:
  changes:
    /atm/balance: 150
    /atm/cash_deposited: 50
    /atm/transactions/0/amount: 50
    /atm/transactions/0/reference: ''
    /atm/transactions/0/type: Deposit
steps:
- step: Given I open "/atm"
  do:
  - open: /atm
- step: When I deposit £50
  do:
  - fill: textbox "Amount"
    with: '50'
    seen: before textbox "Reference", sent as amount
  - click: button "Deposit"
    sends: POST /atm/deposits
    seen: after button "Withdraw", before button "Print receipt"
- step: Then my balance is £150
  expect:
  - labelled: balance
    is: '£150'
end: true
