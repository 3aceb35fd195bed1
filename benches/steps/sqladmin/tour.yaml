- page: login
  do: [{ open: /admin/login }]
- page: login-error
  do: [{ fill: 'textbox marked "username"', with: backoffice }, { fill: 'textbox marked "password"', with: guess1 }, { click: 'button "Login"' }]
- page: home
  do: [{ fill: 'textbox marked "username"', with: backoffice }, { fill: 'textbox marked "password"', with: 'Larch#88' }, { click: 'button "Login"' }]
- page: catalogue-menu
  do: [{ click: 'control "Catalogue"' }]
- page: products
  do: [{ click: 'link "Products"' }]
- page: product-new
  do: [{ click: 'link "+ New Product"' }]
- page: product-error
  do: [{ fill: 'textbox marked "sku"', with: KT-01 }, { fill: 'textbox marked "name"', with: Oak Tray }, { fill: 'control marked "price"', with: '26.40' }, { click: 'button "Save"' }]
- page: product-added
  do: [{ fill: 'textbox marked "sku"', with: KT-03 }, { click: 'button "Save"' }]
- page: search-results
  do: [{ fill: 'textbox marked "search-input"', with: Copper }, { click: 'button "Search"' }]
- page: search-none
  do: [{ fill: 'textbox marked "search-input"', with: Hammock }, { click: 'button "Search"' }]
- page: orders
  do: [{ click: 'link "Orders"' }]
- page: order-detail
  do: [{ click: 'link "View" in row "SO-5003"' }]
- page: order-edit
  do: [{ click: 'link "Edit"' }]
- page: order-edited
  do: [{ select: 'combobox marked "status"', options: [Paid] }, { click: 'button "Save"' }]
- page: delete-confirm
  do: [{ click: 'link "Delete" in row "SO-5004"' }]
- page: order-deleted
  do: [{ click: 'control "Delete" in dialog' }]
- page: export-menu
  do: [{ click: 'control "Export"' }]
