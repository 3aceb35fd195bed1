- page: home
  do: [{ open: / }]
- page: reports
  do: [{ click: 'link "View Tickets"' }]
- page: active
  do: [{ click: 'link with "Active Tickets" number 1' }]
- page: ticket
  do: [{ click: 'link "Export drops last row"' }]
- page: commented
  do:
    - { fill: 'textbox marked "comment"', with: Reproduced on staging }
    - { click: 'button "Submit changes"' }
- page: new-ticket
  do: [{ click: 'link "New Ticket"' }]
- page: ticket-error
  do: [{ click: 'button "Create ticket"' }]
- page: created
  do:
    - { fill: 'textbox "Summary:"', with: Postcode lookup fails }
    - { select: 'combobox "Priority:"', options: [blocker] }
    - { click: 'button "Create ticket"' }
- page: results
  do:
    - { fill: 'textbox "Search:"', with: customer }
    - { click: 'button "Search"' }
- page: no-results
  do:
    - { fill: 'textbox "Search" number 2', with: marmalade }
    - { press: Enter }
- page: roadmap
  do: [{ click: 'link "Roadmap"' }]
- page: admin
  do: [{ click: 'link "Admin"' }]
- page: components
  do: [{ click: 'link "Components"' }]
- page: component-added
  do:
    - { fill: 'textbox "Name:"', with: Billing }
    - { fill: 'textbox "Owner:"', with: priya }
    - { click: 'button "Add"' }
- page: component-removed
  do:
    - { check: 'checkbox in row "component2"' }
    - { click: 'button "Remove selected items"' }
- page: prefs
  do: [{ click: 'link "Preferences"' }]
