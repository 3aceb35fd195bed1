format: 2
scenario: Checking out in seven steps
state:
  changes:
    /shop/orders/0/coupons: []
    /shop/orders/0/customer/delivery: Express
    /shop/orders/0/customer/email: sam@example.com
    /shop/orders/0/customer/name: Sam Rivera
    /shop/orders/0/customer/note: ''
    /shop/orders/0/customer/payment: Card on delivery
    /shop/orders/0/customer/postcode: BS1 4QA
    /shop/orders/0/customer/street: '12 Mill Lane'
    /shop/orders/0/customer/town: Bristol
    /shop/orders/0/delivery_cents: 800
    /shop/orders/0/discount_cents: 0
    /shop/orders/0/items/0/name: Linen shirt
    /shop/orders/0/items/0/price_cents: 4000
    /shop/orders/0/items/0/quantity: 1
    /shop/orders/0/items/0/sku: shirt
    /shop/orders/0/number: 1001
    /shop/orders/0/subtotal_cents: 4000
    /shop/orders/0/total_cents: 4800
    /shop/orders_placed: 1
steps:
- step: Given I open "/shop"
  do:
  - open: /shop
- step: When I add the "Linen shirt" to the cart
  do:
  - click: button "Add to cart" in listitem "Linen shirt"
    sends: POST /shop/cart/items
- step: And I check out
  do:
  - click: link "Check out"
    seen: after button "Apply coupon", to /shop/checkout/details
- step: 'And I continue with these details:'
  table:
  - [Full name, Sam Rivera]
  - [Email, sam@example.com]
  do:
  - fill: textbox "Full name"
    with: Sam Rivera
    seen: before textbox "Email", sent as name
  - fill: textbox "Email"
    with: sam@example.com
    seen: after textbox "Full name", before button "Continue", sent as email
  - click: button "Continue"
    sends: POST /shop/checkout/details
    seen: after textbox "Email", before link "Back"
- step: 'And I continue with this address:'
  table:
  - [Street, '12 Mill Lane']
  - [Town, Bristol]
  - [Postcode, BS1 4QA]
  do:
  - fill: textbox "Street"
    with: '12 Mill Lane'
    seen: before textbox "Town", sent as street
  - fill: textbox "Town"
    with: Bristol
    seen: after textbox "Street", before textbox "Postcode", sent as town
  - fill: textbox "Postcode"
    with: BS1 4QA
    seen: after textbox "Town", before textbox "Note for the driver", sent as postcode
  - click: button "Continue"
    sends: POST /shop/checkout/address
    seen: after textbox "Note for the driver", before link "Back"
- step: And I choose "Express" and click "Continue"
  do:
  - check: radio "Express"
    seen: sent as delivery
  - click: button "Continue"
    sends: POST /shop/checkout/delivery
    seen: after combobox "Payment", before link "Back"
- step: And I place the order
  do:
  - click: button "Place order"
    sends: POST /shop/orders
    seen: before link "Back"
- step: Then the order is confirmed
  expect:
  - text: Order confirmed
end: true
