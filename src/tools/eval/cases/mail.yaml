half: fitting
pages:
- page: |
    navigation
      link "Inbox (3)" -> /inbox
      link "Sent" -> /sent
      link "Junk" -> /junk
      link "Preferences" -> /prefs
    main
      button "Compose"
      searchbox "Search mail"
      button "Search"
      button "Empty bin"
      table
        row
          checkbox
          cell: Priya Nair
          cell: Budget for March
          button "Archive"
          button "Delete forever"
        row
          checkbox
          cell: Tom Okafor
          cell: Lunch on Friday
          button "Archive"
          button "Delete forever"
      link "Older" -> /inbox/2
  press:
    the inbox link: link "Inbox (3)"
    write a new message: button "Compose"
    the spam folder: link "Junk"
    settings: link "Preferences"
    Archive next to "Tom Okafor": button "Archive" in row "Tom Okafor"
    Archive: ~
    Search: button "Search"
    the calendar: ~
    earlier messages: link "Older"
  toggle:
    the box for "Budget for March": checkbox in row "Priya Nair"
  risk:
    button "Empty bin": true
    button "Delete forever" in row "Tom Okafor": true
    button "Archive" in row "Tom Okafor": false
    link "Junk": false
  verdict:
    There is a message from Priya Nair: true
    The bin has been emptied: false
  done:
    I archive the message from Tom Okafor: false
- page: |
    banner
      searchbox "Search by subject"
      link "Send feedback" -> /feedback
    dialog "New message"
      textbox "To" = "ana@example.org"
      textbox "Cc"
      textbox "Subject"
      textbox/textarea "Message body"
      checkbox "Request a read receipt"
      button "Send now"
      button "Discard draft"
      button "Attach"
  after: textbox "To"
  fill:
    the subject: textbox "Subject"
    the recipient: textbox "To"
    the body: textbox "Message body"
    the "Bcc" field: ~
  press:
    Send: button "Send now"
    add a file: button "Attach"
  risk:
    button "Discard draft": true
    button "Attach": false
  done:
    I send the message: false
    I start a new message: true
  verdict:
    A read receipt has arrived: false
- page: |
    status: Your message has been sent to Ana Lima.
    alert: The attachment was too large and was left out.
    button "Undo"
  done:
    I send a message to Ana Lima: true
    I email Ana Lima: true
    I attach the file: false
  verdict:
    The message went out: true
    The message is still a draft: false
    The attachment was not included: true
    The attachment was delivered: false
    The message was sent to Tom Okafor: false
