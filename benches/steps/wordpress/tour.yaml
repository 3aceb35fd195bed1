- page: login
  do: [{ open: /wp-login.php }]
- page: login-error
  do: [{ fill: 'css "#user_login"', with: admin }, { fill: 'css "#user_pass"', with: daisy }, { click: 'button "Log In"' }]
- page: dashboard
  do: [{ fill: 'css "#user_login"', with: admin }, { fill: 'css "#user_pass"', with: tulip-2026 }, { click: 'button "Log In"' }]
- page: posts
  do: [{ click: 'css "#menu-posts > a"' }]
- page: quick-edit
  do: [{ hover: 'row with "Winter mint"' }, { click: 'css "tr.status-draft button.editinline"' }]
- page: post-updated
  do: [{ fill: 'css "#the-list input[name=post_title]"', with: Mint in winter }, { click: 'button "Update"' }]
- page: found
  do: [{ fill: 'css "#post-search-input"', with: basil }, { click: 'button "Search Posts"' }]
- page: not-found
  do: [{ fill: 'css "#post-search-input"', with: cactus }, { click: 'button "Search Posts"' }]
- page: categories
  do: [{ click: 'css "#menu-posts a[href$=category]"' }]
- page: category-added
  do: [{ fill: 'textbox "Name"', with: Flowers }, { click: 'button "Add New Category"' }]
- page: confirm
  do: [{ hover: 'row with "Vegetables"' }, { click: 'css "a.delete-tag[aria-label*=Vegetables]"' }]
- page: category-deleted
  do: [{ click: 'button "OK"' }]
- page: comments
  do: [{ click: 'css "#menu-comments > a"' }]
- page: users
  do: [{ click: 'css "#menu-users > a"' }]
- page: screen-options
  do: [{ click: 'button "Screen Options"' }]
- page: new-user
  do: [{ click: 'css "a.page-title-action"' }]
- page: user-error
  do: [{ fill: 'css "#user_login"', with: mateo }, { fill: 'css "#email"', with: cruz@example.org }, { click: 'button "Add New User"' }]
