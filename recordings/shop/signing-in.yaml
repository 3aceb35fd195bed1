format: 2
scenario: Signing in
state:
  changes:
    /shop/signed_in: true
steps:
- step: Given I open "/shop"
  do:
  - open: /shop
- step: When I sign in as "sam@example.com" with the password "tangerine-kite"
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
- step: Then I should see "Signed in as Sam Rivera"
  expect:
  - text: Signed in as Sam Rivera
end: true
