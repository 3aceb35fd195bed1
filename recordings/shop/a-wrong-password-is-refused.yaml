format: 2
scenario: A wrong password is refused
state:
  changes: {}
steps:
- step: Given I open "/shop"
  do:
  - open: /shop
- step: When I follow "Sign in"
  do:
  - click: link "Sign in"
    seen: after link "Cart", to /shop/sign-in
- step: And I fill in "Email" with "sam@example.com"
  do:
  - fill: textbox "Email"
    with: sam@example.com
    seen: before textbox "Password", sent as email
- step: And I fill in "Password" with "lemon-kite"
  do:
  - fill: textbox "Password"
    with: lemon-kite
    seen: after textbox "Email", before button "Sign in", sent as password
- step: And I click the "Sign in" button
  do:
  - click: button "Sign in"
    tries: POST /shop/sign-in
    seen: after textbox "Password"
- step: Then I should see "Wrong email or password"
  expect:
  - text: Wrong email or password
- step: And I should not see "My account"
  expect:
  - no_text: My account
end: true
