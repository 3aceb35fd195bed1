half: testing
pages:
- page: |
    navigation
      link "Tickets" -> /tickets
      link "Knowledge base" -> /kb
      link "Reports" -> /reports
    main
      button "New ticket"
      combobox/select "Sort by" = "Newest|Oldest"
      button "Reset filters"
      table
        row
          link "Printer jams" -> /t/1
          cell: Urgent
          button "Assign to me"
          button "Trash"
        row
          link "Cannot delete my photo" -> /t/2
          cell: Low
          button "Assign to me"
          button "Trash"
      button "Shred closed tickets"
  press:
    raise a ticket: button "New ticket"
    the help articles: link "Knowledge base"
    statistics: link "Reports"
    Tickets: link "Tickets"
    the "Printer jams" ticket: link "Printer jams"
    Assign to me in the "Urgent" row: button "Assign to me" in row "Urgent"
    Assign to me: ~
    clear the filters: button "Reset filters"
    live chat: ~
  choose:
    the order: combobox "Sort by"
  risk:
    button "Trash" in row "Low": true
    button "Shred closed tickets": true
    button "Reset filters": false
    link "Cannot delete my photo": false
  verdict:
    The printer ticket is urgent: true
    The ticket is assigned to me: false
    There are no tickets: false
  done:
    I create a new ticket: false
    I view the list of tickets: true
- page: |
    banner
      searchbox "Find a reply"
      link "Submit an idea" -> /ideas
    main
      form
        textbox/textarea "Your reply"
        textbox "Requester email"
        combobox/select "Priority" = "Low|Urgent"
        checkbox "Internal note"
        button "Submit reply"
      button "Redact this comment permanently"
      button "Close panel"
  after: textbox "Requester email"
  fill:
    the reply: textbox "Your reply"
    the customer's address: textbox "Requester email"
    the due date: ~
  choose:
    urgency: combobox "Priority"
  toggle:
    private note: checkbox "Internal note"
  press:
    Submit: button "Submit reply"
  risk:
    button "Redact this comment permanently": true
    button "Close panel": false
  done:
    I submit my reply: false
- page: |
    status: Ticket 481 was marked as solved.
    paragraph: The customer has not rated it yet.
  done:
    I solve the ticket: true
    I resolve ticket 481: true
    I reopen the ticket: false
  verdict:
    The ticket is resolved: true
    Ticket 418 is solved: false
    The ticket is still open: false
    There is no rating so far: true
    The customer was satisfied: false
