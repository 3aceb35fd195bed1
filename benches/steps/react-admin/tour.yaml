- page: login
  do: [{ open: / }]
- page: login-failed
  do: [{ fill: 'textbox "Username"', with: mechanic }, { fill: 'textbox "Password"', with: oops }, { click: 'button "Sign in"' }]
- page: repairs
  do: [{ fill: 'textbox "Username"', with: mechanic }, { fill: 'textbox "Password"', with: spokes42 }, { click: 'button "Sign in"' }]
- page: selected
  do: [{ check: 'checkbox in row "Cargo trike"' }, { check: 'checkbox in row "Blue folder"' }]
- page: search-hits
  do: [{ click: 'button "Unselect"' }, { fill: 'textbox "Search"', with: Blue }]
- page: search-none
  do: [{ fill: 'textbox "Search"', with: unicycle }]
- page: filter-menu
  do: [{ click: 'button "Add filter"' }]
- page: filtered
  do: [{ click: 'menuitemcheckbox "Status"' }]
- page: waiting
  do: [{ fill: 'textbox "Search"', with: '' }, { select: 'combobox "Status"', options: [Waiting] }]
- page: create
  do: [{ click: 'link "Create"' }]
- page: invalid
  do: [{ fill: 'spinbutton "Price"', with: '2' }, { click: 'button "Save"' }]
- page: created
  do:
    - { fill: 'textbox "Bike"', with: Silver cruiser }
    - { select: 'combobox "Customer"', options: [Dov Marrin] }
    - { fill: 'spinbutton "Price"', with: '75' }
    - { click: 'button "Save"' }
- page: edit
  do: [{ click: 'link "Edit"' }]
- page: status-open
  do: [{ click: 'combobox "Status"' }]
- page: status-chosen
  do: [{ click: 'option "Waiting"' }]
- page: updated
  do: [{ click: 'button "Save"' }]
- page: edit-racer
  do: [{ click: 'link "Edit" in row "Green racer"' }]
- page: confirm-delete
  do: [{ click: 'button "Delete"' }]
- page: deleted
  do: [{ click: 'button "Confirm"' }]
- page: customers
  do: [{ click: 'menuitem "Customers"' }]
