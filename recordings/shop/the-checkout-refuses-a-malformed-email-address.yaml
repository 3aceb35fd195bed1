format: 2
scenario: The checkout refuses a malformed email address
state:
  changes:
    /shop/cart/items/0/name: Wool beanie
    /shop/cart/items/0/price_cents: 2500
    /shop/cart/items/0/quantity: 1
    /shop/cart/items/0/sku: beanie
    /shop/cart/subtotal_cents: 2500
    /shop/cart/total_cents: 2500
steps:
- step: Given I open "/shop"
  do:
  - open: /shop
- step: Given the customer has added the "Wool beanie" to the cart
  do:
  - click: button "Add to cart" in listitem "Wool beanie"
    sends: POST /shop/cart/items
- step: When he clicks "Check out"
  do:
  - click: link "Check out"
    seen: after button "Apply coupon", to /shop/checkout/details
- step: And he types "Noor Haddad" as the full name
  do:
  - fill: textbox "Full name"
    with: Noor Haddad
    seen: before textbox "Email", sent as name
- step: And he types "noor.example.com" as the email
  do:
  - fill: textbox "Email"
    with: noor.example.com
    seen: after textbox "Full name", before button "Continue", sent as email
- step: And he clicks "Continue"
  do:
  - click: button "Continue"
    tries: POST /shop/checkout/details
    seen: after textbox "Email", before link "Back"
- step: Then he should see "Enter a valid email address"
  expect:
  - text: Enter a valid email address
- step: And the "Full name" field should contain "Noor Haddad"
  expect:
  - value: textbox "Full name"
    contains: Noor Haddad
end: true
