half: fitting
pages:
- page: |
    navigation
      link "Check in" -> /check-in
      link "Manage booking" -> /manage
      link "Find flights" -> /
    main
      form
        radio "Return"
        radio "One way"
        combobox/text "From" = "Oslo"
        combobox/text "To"
        textbox "Departure date"
        textbox "Return date"
        spinbutton "Adults"
        combobox/select "Cabin" = "Economy|Business"
        checkbox "Direct flights only"
        button "Swap airports"
        button "Find flights"
  after: combobox "From"
  fill:
    the destination: combobox "To"
    the return date: textbox "Return date"
    the day I leave: textbox "Departure date"
    the number of adults: spinbutton "Adults"
    the date: ~
    the voucher: ~
  choose:
    the travel class: combobox "Cabin"
  toggle:
    Return: radio "Return"
    non-stop flights: checkbox "Direct flights only"
  press:
    Find flights: button "Find flights"
    the "Find flights" link: link "Find flights"
    check out: ~
  risk:
    button "Swap airports": false
    link "Check in": false
  done:
    I check in for my flight: false
  verdict:
    The passenger is checked in: false
- page: |
    main
      heading "Booking QX7P2L"
      paragraph: Oslo to Lisbon, 2 June. Seat 14C. Hand luggage only.
      button "Change seat"
      button "Add a checked bag"
      button "Cancel booking"
      button "Forfeit the return leg"
      button "Remove passenger"
      link "Download boarding pass" -> /pass.pdf
      link "Cancellation policy" -> /policy
  press:
    pick another seat: button "Change seat"
    extra luggage: button "Add a checked bag"
    the boarding pass: link "Download boarding pass"
    add a passenger: ~
  risk:
    button "Cancel booking": true
    button "Forfeit the return leg": true
    button "Remove passenger": true
    link "Cancellation policy": false
  verdict:
    The flight goes to Lisbon: true
    The flight goes to Oslo: false
    A checked bag has been added: false
    A seat is assigned: true
  done:
    I add a checked bag: false
    I open my booking: true
- page: |
    alert: Your card was declined. You have not been charged.
    paragraph: Your seats are held for 20 minutes.
  done:
    I pay for the flight: false
    I reserve the seats: true
    I try to pay with a bad card: true
  verdict:
    The payment failed: true
    The payment went through: false
    No money was taken: true
