- page: home
  do: [{ open: / }]
- page: bad-code
  do:
    - { fill: 'textbox "Project identifier"', with: flat }
    - { fill: 'textbox "Private code" number 1', with: wrong }
    - { press: Enter }
- page: bills
  do:
    - { fill: 'textbox "Private code"', with: teapot42 }
    - { press: Enter }
- page: bill-dialog
  do: [{ click: 'any "Add a new bill"' }]
- page: bill-error
  do:
    - { fill: 'textbox "What?"', with: Teabags }
    - { select: 'combobox "Who paid?"', options: [Carol] }
    - { fill: 'textbox "How much?"', with: lots }
    - { click: 'button "Submit"' }
- page: bill-added
  do:
    - { fill: 'textbox "How much?"', with: '12' }
    - { click: 'button "Submit"' }
- page: edit-bill
  do: [{ click: 'link "edit" in row "Internet"' }]
- page: bill-edited
  do:
    - { fill: 'textbox "What?"', with: Broadband }
    - { click: 'button "Submit"' }
- page: confirm-delete
  do: [{ click: 'button "delete" in row "Groceries"' }]
- page: bill-deleted
  do: [{ click: 'button in row "Groceries"' }]
- page: member-added
  do:
    - { fill: 'textbox in complementary', with: Dilys }
    - { click: 'button "Add"' }
- page: dismissed
  do: [{ click: 'button "Close"' }]
- page: filters
  do: [{ click: 'button "Toggle filters"' }]
- page: results
  do: [{ fill: 'textbox "Search"', with: Tea }, { click: 'button "Filter"' }]
- page: no-results
  do: [{ fill: 'textbox "Search"', with: Champagne }, { click: 'button "Filter"' }]
- page: settle
  do: [{ click: 'link "Settle"' }]
- page: stats
  do: [{ click: 'link "Statistics"' }]
- page: menu
  do: [{ click: 'link "Flat"' }]
- page: settings
  do: [{ click: 'link with "Settings"' }]
