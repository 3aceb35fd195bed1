- page: home
  do: [{ open: / }]
- page: login
  do: [{ click: 'button "Login"' }]
- page: login-error
  do:
    - { fill: 'textbox "Username"', with: maya }
    - { fill: 'textbox "Password"', with: letmein }
    - { click: 'button "Login" in form' }
- page: signed-in
  do:
    - { fill: 'textbox "Username"', with: maya }
    - { fill: 'textbox "Password"', with: ship-it-friday }
    - { click: 'button "Login" in form' }
- page: search-none
  do: [{ fill: 'combobox "Search Packages"', with: left-pad }]
- page: search-hit
  do: [{ fill: 'combobox "Search Packages"', with: checkout }]
- page: package
  do: [{ click: 'option with "checkout-sdk"' }]
- page: dependencies
  do: [{ click: 'tab "Dependencies"' }]
- page: versions
  do: [{ click: 'tab "Versions"' }]
- page: uplinks
  do: [{ click: 'tab "Uplinks"' }]
- page: manifest
  do: [{ click: 'button "View manifest"' }]
- page: manifest-closed
  do: [{ click: 'button "Close" in dialog' }]
- page: settings
  do: [{ click: 'button number 2 in banner' }]
- page: languages
  do: [{ click: 'tab "Translations"' }]
- page: settings-closed
  do: [{ click: 'button "Close" last' }]
- page: user-menu
  do: [{ click: 'button last in banner' }]
- page: signed-out
  do: [{ click: 'menuitem "Logout"' }]
- page: deprecated
  do: [{ open: /-/web/detail/checkout-legacy }]
- page: not-found
  do: [{ open: /-/web/detail/left-pad }]
