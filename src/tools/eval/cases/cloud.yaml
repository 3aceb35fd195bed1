half: testing
pages:
- page: |
    complementary
      link "Instances" -> /vm
      link "Billing" -> /billing
      link "Access keys" -> /keys
      link "Logs" -> /logs
    main
      button "Launch instance"
      button "Refresh"
      table
        row
          cell: web-1
          cell: Running
          button "Stop"
          button "Destroy"
          link "Logs" -> /logs/web-1
        row
          cell: web-10
          cell: Stopped
          button "Start"
          button "Destroy"
          link "Logs" -> /logs/web-10
  press:
    invoices: link "Billing"
    API credentials: link "Access keys"
    create a server: button "Launch instance"
    reload: button "Refresh"
    Logs for "web-1": link "Logs" in row "web-1"
    Logs in the sidebar: link "Logs" in complementary
    Start for "web-1": ~
    Stop: button "Stop"
    take a snapshot: ~
  risk:
    button "Destroy" in row "web-1": true
    button "Refresh": false
    button "Start": false
  verdict:
    web-1 is running: true
    web-10 is running: false
    The instance was destroyed: false
  done:
    I stop web-10: true
    I stop web-1: false
- page: |
    main
      button "Resize"
      button "Drop database"
      button "Revoke key"
      button "Truncate table"
      button "Copy connection string"
      dialog "Resize disk"
        spinbutton "Size in GB"
        combobox/select "Region" = "North|South"
        checkbox "Encrypt at rest"
        button "Resize"
        button "Go back"
  new: dialog
  fill:
    the capacity: spinbutton "Size in GB"
    the hostname: ~
  choose:
    the location: combobox "Region"
  toggle:
    encryption: checkbox "Encrypt at rest"
  press:
    Resize: button "Resize" in dialog
    back: button "Go back"
    copy: button "Copy connection string"
  risk:
    button "Drop database": true
    button "Revoke key": true
    button "Truncate table": true
  done:
    I resize the disk: false
- page: |
    alert: Deployment failed because the health check timed out.
    status: Rolled back to release 17.
  done:
    I deploy the new release: false
    I roll back: true
    I return to release 17: true
  verdict:
    The deployment did not succeed: true
    The health check passed: false
    An error is reported: true
    Release 18 is live: false
    The rollback happened: true
