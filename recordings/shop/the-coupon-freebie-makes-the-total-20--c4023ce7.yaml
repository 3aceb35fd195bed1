format: 2
scenario: The coupon FREEBIE makes the total $20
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
- step: Given I have added the "Canvas tote" to the cart
  do:
  - click: button "Add to cart" in listitem "Canvas tote"
    sends: POST /shop/cart/items
- step: When I fill in "Coupon code" with "FREEBIE"
  do:
  - fill: textbox "Coupon code"
    with: FREEBIE
    seen: before button "Apply coupon", sent as coupon
- step: And I press "Apply coupon"
  do:
  - click: button "Apply coupon"
    tries: POST /shop/cart/coupons
    seen: after textbox "Coupon code"
- step: Then I should see "That coupon is not valid"
  expect:
  - text: That coupon is not valid
- step: And the "Total" should be "$20"
  expect:
  - labelled: Total
    is: '$20'
end: true
