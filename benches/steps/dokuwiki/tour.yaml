- page: start
  do: [{ open: /doku.php }]
- page: login
  do: [{ click: 'link "Log In"' }]
- page: login-failed
  do: [{ fill: 'textbox "Username"', with: admin }, { fill: 'textbox "Password"', with: wrong1 }, { click: 'button "Log In"' }]
- page: home
  do: [{ fill: 'textbox "Username"', with: admin }, { fill: 'textbox "Password"', with: harbour42 }, { click: 'button "Log In"' }]
- page: fleet
  do: [{ click: 'link "Fleet list"' }]
- page: results
  do: [{ fill: 'css "#qsearch__in"', with: ferry }, { press: Enter, on: 'css "#qsearch__in"' }]
- page: no-results
  do: [{ fill: 'css "#qsearch__in"', with: submarine }, { press: Enter, on: 'css "#qsearch__in"' }]
- page: editor
  do: [{ click: 'css ".search-results-form ~ p a, #dokuwiki__content a.wikilink2"' }]
- page: created
  do: [{ fill: 'css "#wiki__text"', with: Dive tours start in May }, { fill: 'textbox "Edit summary"', with: new offer }, { click: 'button "Save"' }]
- page: recent
  do: [{ click: 'link "Recent Changes"' }]
- page: admin
  do: [{ click: 'link "Admin"' }]
- page: users
  do: [{ click: 'link "User Manager"' }]
- page: user-added
  do: [{ fill: 'css "#add_userid"', with: lucia }, { fill: 'css "#add_userpass"', with: tide77 }, { fill: 'css "#add_userpass2"', with: tide77 }, { fill: 'css "#add_username"', with: Lucia Ferro }, { fill: 'css "#add_usermail"', with: lucia@example.org }, { click: 'button "Add"' }]
- page: user-edit
  do: [{ click: 'link "keiko"' }]
- page: user-saved
  do: [{ fill: 'css "#modify_username"', with: Keiko Mori }, { click: 'button "Save Changes"' }]
- page: confirm
  do: [{ check: 'checkbox in row "paulo"' }, { click: 'button "Delete Selected"' }]
- page: user-deleted
  do: [{ click: 'button "OK"' }]
