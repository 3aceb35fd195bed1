format: 2
scenario: Removing one of two products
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
- step: Given I have added the "Linen shirt" to the cart
  do:
  - click: button "Add to cart" in listitem "Linen shirt"
    sends: POST /shop/cart/items
- step: And I have followed "Keep shopping"
  do:
  - click: link "Keep shopping"
    seen: after link "Check out", to /shop
- step: And I have added the "Wool beanie" to the cart
  do:
  - click: button "Add to cart" in listitem "Wool beanie"
    sends: POST /shop/cart/items
- step: When I click "Remove" in the "Linen shirt" row
  do:
  - click: button "Remove" in row "Linen shirt"
    sends: POST /shop/cart/removals
    seen: after button "Update"
- step: 'Then the "Cart" table shows:'
  table:
  - [Product, Amount]
  - [Wool beanie, '$25']
  expect:
  - rows:
    - [Wool beanie, '$25']
    columns: [Product, Amount]
    of: row in table "Cart"
- step: And the total is $25
  expect:
  - labelled: total
    is: '$25'
end: true
