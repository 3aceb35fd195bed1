format: 2
scenario: An express order keeps its discount
state:
  changes:
    /shop/express_orders/0/delivery: courier
    /shop/express_orders/0/gift_wrap: true
    /shop/express_orders/0/membership: false
    /shop/express_orders/0/order_id: EX-1
    /shop/express_orders/0/promotion_code: WELCOME10
    /shop/express_orders/0/size: Large
    /shop/express_orders/0/sku: dress
    /shop/express_orders/0/total_cents: 10800
    /shop/orders_placed: 1
steps:
- step: Given I open "/shop"
  do:
  - open: /shop
- step: When I follow "Express order"
  do:
  - click: link "Express order"
    seen: after link "Catalogue", before link "Contact", to /shop/express
- step: And I select "Large" from "Size"
  do:
  - select: combobox "Size"
    options: [Large]
    sends: POST /shop/express/cart
    seen: before textbox "Promotion code", sent as size
- step: And I fill in "Promotion code" with "WELCOME10"
  do:
  - fill: textbox "Promotion code"
    with: WELCOME10
    seen: after combobox "Size", before button "Apply code", sent as code
- step: And I click "Apply code"
  do:
  - click: button "Apply code"
    sends: POST /shop/express/cart
    seen: after textbox "Promotion code", before radio "Courier"
- step: And I tick "Gift wrap"
  do:
  - check: checkbox "Gift wrap"
    sends: POST /shop/express/cart
    seen: after checkbox "Membership", sent as gift_wrap
- step: And I note the "Total" as the quoted total
  do:
  - remember: quoted total
    from:
      label: Total
- step: And I click "Save order"
  do:
  - click: button "Save order"
    sends: POST /shop/express/orders
    seen: after checkbox "Gift wrap"
- step: Then the "Saved total" equals the quoted total
  expect:
  - labelled: Saved total
    is: '{quoted total}'
- step: And the "Saved total" is "$108"
  expect:
  - labelled: Saved total
    is: '$108'
end: true
