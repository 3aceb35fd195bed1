half: fitting
pages:
- page: |
    tablist
      tab "Rooms" [selected]
      tab "Schedules"
      tab "Energy use"
    main
      region "Kitchen"
        heading "Kitchen"
        switch "Lights"
        button "Increase temperature"
        button "Decrease temperature"
      region "Bedroom"
        heading "Bedroom"
        switch "Lights"
        switch "Fan"
      paragraph: The front door is locked. The alarm is off.
      button "Unlock front door"
      button "Arm alarm"
      link "Schedules explained" -> /help
  press:
    the Schedules tab: tab "Schedules"
    electricity consumption: tab "Energy use"
    warmer: button "Increase temperature"
    lower the temperature: button "Decrease temperature"
    lock front door: ~
    turn on the alarm: button "Arm alarm"
    open the garage: ~
  toggle:
    the lights in the bedroom: switch "Lights" in region "Bedroom"
    the kitchen lights: switch "Lights" in region "Kitchen"
    the lights: ~
    the fan in the "Kitchen" section: ~
  risk:
    button "Decrease temperature": false
    button "Arm alarm": false
  verdict:
    The door is locked: true
    The door is unlocked: false
    The alarm is armed: false
    The alarm is not set: true
  done:
    I lock the front door: true
    I arm the alarm: false
- page: |
    main
      heading "Hub settings"
      form
        textbox "Network name"
        textbox/password "Wi-Fi password"
        combobox/select "Time zone" = "UTC|CET"
        button "Apply"
      button "Restart hub"
      button "Restore factory settings"
      button "Unpair all devices"
      button "Wipe camera footage"
  fill:
    the SSID: textbox "Network name"
    the password: textbox "Wi-Fi password"
  choose:
    the timezone: combobox "Time zone"
  press:
    reboot: button "Restart hub"
    save: button "Apply"
  risk:
    button "Restart hub": false
    button "Restore factory settings": true
    button "Unpair all devices": true
    button "Wipe camera footage": true
  done:
    I restart the hub: false
- page: |
    status: Firmware updated to version 3.2.
    alert: The porch camera is offline.
  done:
    I update the firmware: true
    I install the new firmware: true
    I connect the porch camera: false
  verdict:
    The update succeeded: true
    The firmware is at version 3.1: false
    A camera is not connected: true
    All devices are online: false
