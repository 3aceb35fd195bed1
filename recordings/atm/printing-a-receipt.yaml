format: 2
scenario: Printing a receipt
state:
  changes:
    /atm/balance: 60
    /atm/cash_dispensed: 40
    /atm/receipts_printed: 1
    /atm/transactions/0/amount: 40
    /atm/transactions/0/reference: ''
    /atm/transactions/0/type: Withdrawal
steps:
- step: Given I open "/atm"
  do:
  - open: /atm
- step: When I withdraw £40
  do:
  - fill: textbox "Amount"
    with: '40'
    seen: before textbox "Reference", sent as amount
  - click: button "Withdraw"
    sends: POST /atm/withdrawals
    seen: after textbox "Reference", before button "Deposit"
- step: And I print a receipt
  do:
  - click: button "Print receipt"
    sends: POST /atm/receipts
    seen: after button "Deposit"
- step: Then I see "Receipt printed"
  expect:
  - text: Receipt printed
end: true
