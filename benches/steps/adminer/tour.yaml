- page: login
  do: [{ open: / }]
- page: denied
  do: [{ fill: 'css "#username"', with: baker }, { fill: 'css "input[type=password]"', with: stale1 }, { click: 'button "Login"' }]
- page: databases
  do: [{ fill: 'css "#username"', with: baker }, { fill: 'css "input[type=password]"', with: crumb99 }, { click: 'button "Login"' }]
- page: tables
  do: [{ click: 'link "bakery"' }]
- page: structure
  do: [{ click: 'css "#Table-products"' }]
- page: rows
  do: [{ click: 'link "Select data"' }]
- page: search-open
  do: [{ click: 'link "Search"' }]
- page: found
  do: [{ fill: 'css "[name=\"where[0][val]\"]"', with: Baguette }, { click: 'button "Select"' }]
- page: not-found
  do: [{ fill: 'css "[name=\"where[0][val]\"]"', with: Pretzel }, { click: 'button "Select"' }]
- page: insert
  do: [{ click: 'link "New item"' }]
- page: duplicate
  do: [{ fill: 'css "[name=\"fields[name]\"]"', with: Cocoa }, { check: 'radio "drink"' }, { click: 'button "Save"' }]
- page: inserted
  do: [{ fill: 'css "[name=\"fields[name]\"]"', with: Pretzel }, { check: 'radio "bread"' }, { fill: 'css "[name=\"fields[price]\"]"', with: '1.20' }, { click: 'button "Save"' }]
- page: customers
  do: [{ click: 'css "#tables a.select[href$=customers]"' }]
- page: edit
  do: [{ click: 'link "edit" in row "Jonas Berg"' }]
- page: updated
  do: [{ fill: 'css "[name=\"fields[city]\"]"', with: Malmo }, { click: 'button "Save"' }]
- page: confirm
  do: [{ check: 'checkbox in row "Jonas Berg"' }, { click: 'button "Delete"' }]
- page: deleted
  do: [{ click: 'button "OK"' }]
- page: export
  do: [{ click: 'css "#dump"' }]
