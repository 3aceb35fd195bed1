format: 2
scenario: Reading the statement
state:
  changes:
    /atm/balance: 125
    /atm/cash_deposited: 25
    /atm/transactions/0/amount: 25
    /atm/transactions/0/reference: Birthday
    /atm/transactions/0/type: Deposit
steps:
- step: Given I open "/atm"
  do:
  - open: /atm
- step: Given I have entered "25" in the "Amount" field
  do:
  - fill: textbox "Amount"
    with: '25'
    seen: before textbox "Reference", sent as amount
- step: And I have entered "Birthday" in the "Reference" field
  do:
  - fill: textbox "Reference"
    with: Birthday
    seen: after textbox "Amount", before button "Withdraw", sent as reference
- step: And I have clicked "Deposit"
  do:
  - click: button "Deposit"
    sends: POST /atm/deposits
    seen: after button "Withdraw", before button "Print receipt"
- step: When I enter "4821" as my PIN
  do:
  - fill: textbox "PIN"
    with: '4821'
    seen: before button "Show statement", sent as pin
- step: And I click "Show statement"
  do:
  - click: button "Show statement"
    sends: POST /atm/statements
    seen: after textbox "PIN"
- step: 'Then the "Transactions" table shows:'
  table:
  - [Type, Reference, Sum]
  - [Deposit, Birthday, '£25']
  expect:
  - rows:
    - [Deposit, Birthday, '£25']
    columns: [Type, Reference, Sum]
    of: row in table "Transactions"
end: true
