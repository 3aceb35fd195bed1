- page: inbox
  do: [{ open: / }]
- page: message
  do: [{ click: 'link with "Invoice 1042 for April"' }]
- page: headers
  do: [{ click: 'tab "Headers"' }]
- page: download-menu
  do: [{ click: 'button "Download"' }]
- page: next-message
  do: [{ click: 'link "View next message"' }]
- page: after-delete
  do: [{ click: 'button "Delete"' }]
- page: inbox-again
  do: [{ click: 'button with "Return to inbox"' }]
- page: search-hit
  do:
    - { fill: 'textbox "Search"', with: invoice }
    - { press: Enter, on: 'textbox "Search"' }
- page: search-none
  do:
    - { fill: 'textbox "Search"', with: unsubscribe }
    - { press: Enter, on: 'textbox "Search"' }
- page: tagged
  do: [{ click: 'link "onboarding"' }]
- page: tags-menu
  do: [{ click: 'button "Tags"' }]
- page: edit-tags
  do: [{ click: 'control "Edit tags"' }]
- page: tag-invalid
  do:
    - { fill: 'textbox number 1 in dialog', with: onboarding }
- page: tag-discarded
  do:
    - { fill: 'textbox number 1 in dialog', with: payments }
    - { click: 'button "Close" last in dialog' }
- page: settings
  do: [{ click: 'button "Mailpit UI settings"' }]
- page: settings-closed
  do: [{ click: 'button "Close" last in dialog' }]
- page: confirm-delete
  do: [{ click: 'button "Delete all"' }]
- page: deleted
  do: [{ click: 'button "Delete" in dialog' }]
- page: about
  do: [{ click: 'button "About"' }]
