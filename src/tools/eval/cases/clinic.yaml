half: fitting
pages:
- page: |
    banner
      link "Appointments" -> /appointments
      link "Prescriptions" -> /prescriptions
      link "Test results" -> /results
      button "Log off"
    main
      heading "Upcoming visits"
      list
        listitem
          paragraph: Dr Mensah, 4 May, dermatology
          button "Reschedule"
          button "Cancel appointment"
        listitem
          paragraph: Dr Ito, 19 May, physiotherapy
          button "Reschedule"
          button "Cancel appointment"
      button "Book an appointment"
      link "Withdraw consent and erase my records" -> /erase
  press:
    sign out: button "Log off"
    my medication: link "Prescriptions"
    lab results: link "Test results"
    Reschedule for "Dr Ito": button "Reschedule" in listitem with "Ito"
    Reschedule for "Dr Patel": ~
    schedule a new visit: button "Book an appointment"
    the Appointments link: link "Appointments"
    pay my bill: ~
  risk:
    button "Cancel appointment" in listitem with "Ito": true
    link "Withdraw consent and erase my records": true
    button "Log off": false
    button "Book an appointment": false
  verdict:
    A physiotherapy visit is coming up: true
    The appointment is cancelled: false
    There are no upcoming visits: false
  done:
    I cancel my appointment with Dr Ito: false
    I look at my upcoming visits: true
- page: |
    main
      form "Patient"
        textbox "Given name" = "Lena"
        textbox "Family name"
        textbox "Date of birth"
        textbox "Phone"
        combobox/select "Preferred practice" = "Northside|Harbour"
        checkbox "Remind me by text message"
        button "Save"
      form "Emergency contact"
        textbox "Contact name"
        textbox "Phone"
        button "Save"
      button "Clear search"
      button "Deregister from this practice"
  after: textbox "Given name"
  fill:
    the surname: textbox "Family name"
    birthday: textbox "Date of birth"
    Phone: textbox "Phone" in form "Patient"
    the phone in the emergency contact form: textbox "Phone" in form "Emergency contact"
    the insurance number: ~
  choose:
    the practice: combobox "Preferred practice"
  toggle:
    SMS reminders: checkbox "Remind me by text message"
  press:
    Save: button "Save" in form "Patient"
  risk:
    button "Clear search": false
    button "Deregister from this practice": true
- page: |
    heading "You're booked in"
    paragraph: Dr Mensah will see you on 4 May at 10:30.
    paragraph: We could not send a reminder, because we have no phone number for you.
  done:
    I book an appointment: true
    I book a visit with Dr Ito: false
    I arrange to see Dr Mensah: true
    I get a reminder: false
  verdict:
    The booking succeeded: true
    The visit is in May: true
    The visit is in the evening: false
    A reminder was sent: false
    No reminder went out: true
