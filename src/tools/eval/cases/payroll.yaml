half: fitting
pages:
- page: |
    complementary
      link "Employees" -> /people
      link "Pay runs" -> /runs
      link "Time off" -> /leave
      link "Export" -> /export
    main
      heading "Leave requests"
      button "Export"
      button "Approve all"
      table
        row
          cell: Maya Cohen
          cell: Holiday
          cell: Pending
          button "Approve"
          button "Decline"
        row
          cell: Maya Cohen
          cell: Sickness
          cell: Pending
          button "Approve"
          button "Decline"
        row
          cell: Luis Ortega
          cell: Holiday
          cell: Approved
  press:
    staff: link "Employees"
    vacation: link "Time off"
    the Export button: button "Export"
    Export in the sidebar: link "Export"
    Approve in the "Sickness" row: button "Approve" in row "Sickness"
    Approve for "Maya Cohen": ~
    Approve for "Luis Ortega": ~
    reject in the "Sickness" row: button "Decline" in row "Sickness"
    Import: ~
  risk:
    button "Export": false
    link "Time off": false
  verdict:
    Luis Ortega's holiday is approved: true
    Maya Cohen's holiday is approved: false
    Some requests are still waiting: true
  done:
    I approve all the requests: false
    I open the leave requests: true
- page: |
    main
      heading "Luis Ortega"
      textbox "Annual salary"
      textbox "Job title"
      textbox "IBAN"
      combobox/select "Reports to" = "Nobody|Maya Cohen"
      button "Terminate employment"
      button "Purge payslips"
      button "Void this payslip"
      button "Update bank details"
      menu
        menuitem "Update"
        menuitem "Print"
  new: menu
  fill:
    yearly pay: textbox "Annual salary"
    his position: textbox "Job title"
    the bank account number: textbox "IBAN"
    the title: textbox "Job title"
  choose:
    the manager: combobox "Reports to"
  press:
    Update: menuitem "Update"
    promote: ~
  risk:
    button "Terminate employment": true
    button "Purge payslips": true
    button "Void this payslip": true
    button "Update bank details": false
  done:
    I terminate his employment: false
- page: |
    status: Pay run for April submitted. 41 of 42 employees will be paid on Friday.
    paragraph: Ola Berg was skipped: bank details are missing.
  done:
    I submit the April pay run: true
    I run payroll for April: true
    I submit the May pay run: false
  verdict:
    Everyone will be paid: false
    One employee was left out: true
    Ola Berg has no bank details: true
    Ola Berg will be paid on Friday: false
    The pay run was rejected: false
