- page: home
  do: [{ open: / }]
- page: database
  do: [{ click: 'link "finance"' }]
- page: invoices
  do: [{ click: 'link "invoices"' }]
- page: faceted
  do: [{ click: 'link "status" number 1' }]
- page: overdue
  do: [{ click: 'link "overdue"' }]
- page: invoice
  do: [{ click: 'link "INV-302"' }]
- page: invoices-again
  do: [{ click: 'link "invoices"' }]
- page: search-results
  do: [{ fill: 'searchbox', with: shipping }, { press: Enter, on: searchbox }]
- page: search-none
  do: [{ fill: 'searchbox', with: furniture }, { press: Enter, on: searchbox }]
- page: database-again
  do: [{ click: 'link "finance"' }]
- page: threshold
  do: [{ click: 'link "Invoices over a threshold"' }]
- page: threshold-results
  do: [{ fill: 'textbox "threshold"', with: '2000' }, { click: 'button "Run SQL"' }]
- page: sql-error
  do: [{ open: '/finance?sql=select+*+from+payments' }]
- page: register
  do: [{ open: /finance/add_supplier }]
- page: registered
  do: [{ fill: 'textbox "name"', with: Ostra Cleaning }, { fill: 'textbox "country"', with: Poland }, { fill: 'textbox "terms_days"', with: '60' }, { click: 'button "Run SQL"' }]
- page: supplier
  do: [{ click: 'link "2"' }]
- page: supplier-invoices
  do: [{ click: 'link "2 rows"' }]
- page: column-menu
  do: [{ click: 'clickable "dropdown menu" number 4' }]
