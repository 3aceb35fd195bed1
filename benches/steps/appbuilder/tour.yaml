- page: login
  do: [{ open: /login/ }]
- page: login-error
  do: [{ fill: 'textbox marked "username"', with: mreyes }, { fill: 'textbox marked "password"', with: letmein }, { click: 'button "Sign In"' }]
- page: home
  do: [{ fill: 'textbox marked "username"', with: mreyes }, { fill: 'textbox marked "password"', with: Fleet2031 }, { click: 'button "Sign In"' }]
- page: fleet-menu
  do: [{ click: 'link "Fleet"' }]
- page: cars
  do: [{ click: 'link "Cars"' }]
- page: car-new
  do: [{ click: 'link "Add"' }]
- page: car-error
  do: [{ fill: 'textbox "Registration *"', with: HC-506 }, { fill: 'textbox "Make *"', with: Kia Ceed }, { fill: 'textbox "Seats"', with: five }, { fill: 'textbox "Daily Rate *"', with: '39' }, { click: 'button "Save"' }]
- page: car-added
  do: [{ fill: 'textbox "Seats"', with: '5' }, { click: 'button "Save"' }]
- page: car-edit
  do: [{ click: 'link "Edit" in row "HC-102"' }]
- page: car-edited
  do: [{ fill: 'textbox "Daily Rate *"', with: '46.50' }, { click: 'button "Save"' }]
- page: delete-confirm
  do: [{ click: 'link "Delete" in row "HC-304"' }]
- page: car-deleted
  do: [{ click: 'any "OK"' }]
- page: rentals
  do: [{ click: 'link "Rentals"' }]
- page: rental-detail
  do: [{ click: 'link "Show" in row "R-7002"' }]
- page: rentals-again
  do: [{ click: 'link "Rentals"' }]
- page: search-open
  do: [{ click: 'link "Search"' }]
- page: filter-menu
  do: [{ click: 'button "Add Filter"' }]
- page: filter-row
  do: [{ click: 'link "Customer" in form' }]
- page: search-results
  do: [{ fill: 'textbox marked "Customer"', with: Tomas }, { click: 'button "Search"' }]
- page: search-none
  do: [{ open: '/rentals/list/?_flt_0_customer=Zed' }]
