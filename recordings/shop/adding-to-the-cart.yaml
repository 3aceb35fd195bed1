format: 2
scenario: Adding to the cart
state:
  changes:
    /shop/cart/items/0/name: Canvas tote
    /shop/cart/items/0/price_cents: 2000
    /shop/cart/items/0/quantity: 1
    /shop/cart/items/0/sku: tote
    /shop/cart/subtotal_cents: 2000
    /shop/cart/total_cents: 2000
steps:
- step: Given I open "/shop"
  do:
  - open: /shop
- step: When I click "Add to cart" for "Canvas tote"
  do:
  - click: button "Add to cart" in listitem "Canvas tote"
    sends: POST /shop/cart/items
- step: Then I should see "Added Canvas tote to your cart"
  expect:
  - text: Added Canvas tote to your cart
- step: And the "Total" should be "$20"
  expect:
  - labelled: Total
    is: '$20'
end: true
