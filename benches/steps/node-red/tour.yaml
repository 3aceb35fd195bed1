- page: login
  do: [{ open: / }, { click: 'textbox "Username:"' }]
- page: login-failed
  do: [{ fill: 'textbox "Username:"', with: grower }, { fill: 'textbox "Password:"', with: nope }, { click: 'button "Login"' }]
- page: editor
  do: [{ fill: 'textbox "Username:"', with: grower }, { fill: 'textbox "Password:"', with: ferns77 }, { click: 'button "Login"' }]
- page: palette-hits
  do: [{ fill: 'textbox "filter nodes"', with: mqtt }]
- page: outline-none
  do: [{ fill: 'textbox "Search flows"', with: boiler }]
- page: outline-hits
  do: [{ fill: 'textbox "Search flows"', with: vent }]
- page: range-form
  do: [{ double_click: 'text "Scale to vent" in list' }]
- page: range-edited
  do: [{ fill: 'textbox "Name"', with: Vent opening }, { click: 'button "Done"' }]
- page: deployed
  do: [{ click: 'link "Deploy"' }]
- page: menu
  do: [{ click: 'link "bars"' }]
- page: settings
  do: [{ click: 'link "Settings ctrl-,"' }]
- page: settings-closed
  do: [{ click: 'button "Close"' }]
- page: flow-added
  do: [{ click: 'link "plus"' }]
- page: flow-form
  do: [{ double_click: 'link "Flow 1"' }]
- page: flow-renamed
  do: [{ fill: 'textbox "Name"', with: Lighting }, { click: 'button "Done"' }]
- page: flow-edit
  do: [{ double_click: 'link "Irrigation"' }]
- page: flow-deleted
  do: [{ click: 'button "Delete"' }]
- page: menu-again
  do: [{ click: 'link "bars"' }]
- page: export
  do: [{ click: 'link "Export ctrl-e"' }]
