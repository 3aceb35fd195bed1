format: 2
scenario: Redeeming a coupon
state:
  changes:
    /shop/cart/coupons/0: SAVE10
    /shop/cart/discount_cents: 400
    /shop/cart/items/0/name: Linen shirt
    /shop/cart/items/0/price_cents: 4000
    /shop/cart/items/0/quantity: 1
    /shop/cart/items/0/sku: shirt
    /shop/cart/subtotal_cents: 4000
    /shop/cart/total_cents: 3600
steps:
- step: Given I open "/shop"
  do:
  - open: /shop
- step: Given I have added the "Linen shirt" to the cart
  do:
  - click: button "Add to cart" in listitem "Linen shirt"
    sends: POST /shop/cart/items
- step: When I apply the coupon "SAVE10"
  do:
  - fill: textbox "Coupon code"
    with: SAVE10
    seen: before button "Apply coupon", sent as coupon
  - click: button "Apply coupon"
    sends: POST /shop/cart/coupons
    seen: after textbox "Coupon code"
- step: Then I see "Coupon applied"
  expect:
  - text: Coupon applied
end: true
