format: 2
scenario: Changing a quantity
state:
  changes:
    /shop/cart/items/0/name: Enamel mug
    /shop/cart/items/0/price_cents: 1200
    /shop/cart/items/0/quantity: 3
    /shop/cart/items/0/sku: mug
    /shop/cart/subtotal_cents: 3600
    /shop/cart/total_cents: 3600
steps:
- step: Given I open "/shop"
  do:
  - open: /shop
- step: Given I have added the "Enamel mug" to the cart
  do:
  - click: button "Add to cart" in listitem "Enamel mug"
    sends: POST /shop/cart/items
- step: When I set the "Quantity" to "3"
  do:
  - fill: spinbutton "Quantity"
    with: '3'
    seen: before button "Update", sent as quantity
- step: And I click "Update"
  do:
  - click: button "Update"
    sends: POST /shop/cart/quantity
    seen: after spinbutton "Quantity", before button "Remove"
- step: Then I should see "Cart updated"
  expect:
  - text: Cart updated
end: true
