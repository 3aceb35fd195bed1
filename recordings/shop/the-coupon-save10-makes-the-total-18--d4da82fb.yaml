format: 2
scenario: The coupon SAVE10 makes the total $18
state:
  changes:
    /shop/cart/coupons/0: SAVE10
    /shop/cart/discount_cents: 200
    /shop/cart/items/0/name: Canvas tote
    /shop/cart/items/0/price_cents: 2000
    /shop/cart/items/0/quantity: 1
    /shop/cart/items/0/sku: tote
    /shop/cart/subtotal_cents: 2000
    /shop/cart/total_cents: 1800
steps:
- step: Given I open "/shop"
  do:
  - open: /shop
- step: Given I have added the "Canvas tote" to the cart
  do:
  - click: button "Add to cart" in listitem "Canvas tote"
    sends: POST /shop/cart/items
- step: When I fill in "Coupon code" with "SAVE10"
  do:
  - fill: textbox "Coupon code"
    with: SAVE10
    seen: before button "Apply coupon", sent as coupon
- step: And I press "Apply coupon"
  do:
  - click: button "Apply coupon"
    sends: POST /shop/cart/coupons
    seen: after textbox "Coupon code"
- step: Then I should see "Coupon applied"
  expect:
  - text: Coupon applied
- step: And the "Total" should be "$18"
  expect:
  - labelled: Total
    is: '$18'
end: true
