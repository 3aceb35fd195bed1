format: 2
scenario: Deleting the account
state:
  changes:
    /shop/account_deleted: true
steps:
- step: Given I open "/shop"
  do:
  - open: /shop
- step: Given I have signed in as "sam@example.com" with the password "tangerine-kite"
  do:
  - click: link "Sign in"
    seen: after link "Cart", to /shop/sign-in
  - fill: textbox "Email"
    with: sam@example.com
    seen: before textbox "Password", sent as email
  - fill: textbox "Password"
    with: tangerine-kite
    seen: after textbox "Email", before button "Sign in", sent as password
  - click: button "Sign in"
    sends: POST /shop/sign-in
    seen: after textbox "Password"
- step: When I click "Delete account"
  do:
  - click: link "Delete account"
    seen: after button "Sign out", to /shop/account/delete
- step: And I confirm
  do:
  - click: button "Yes, delete it"
    sends: POST /shop/account/delete
    seen: before link "Keep my account"
- step: Then I should see "Your account has been deleted"
  expect:
  - text: Your account has been deleted
end: true
