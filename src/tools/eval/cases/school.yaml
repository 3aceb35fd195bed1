half: testing
pages:
- page: |
    banner
      link "My courses" -> /courses
      link "Grades" -> /grades
      link "Timetable" -> /timetable
      link "Enrol" -> /how-to-enrol
    main
      article
        heading "Organic chemistry"
        paragraph: 4 places left
        button "Enrol"
      article
        heading "Medieval history"
        paragraph: This course is full
        button "Join waiting list"
      article
        heading "Statistics"
        paragraph: You are enrolled
        button "Drop course and lose my marks"
        link "Syllabus" -> /syllabus
  press:
    my marks: link "Grades"
    the class schedule: link "Timetable"
    Enrol for "Organic chemistry": button "Enrol"
    Enrol for "Medieval history": ~
    the Enrol link: link "Enrol"
    the waitlist: button "Join waiting list"
    the course outline: link "Syllabus"
    the library: ~
  risk:
    button "Drop course and lose my marks": true
    button "Join waiting list": false
    link "Grades": false
  verdict:
    Medieval history has no places: true
    Organic chemistry is full: false
    The student is taking Statistics: true
    The student is on the waiting list: false
  done:
    I enrol in Statistics: true
    I enrol in Organic chemistry: false
- page: |
    main
      form "Essay"
        textbox "Essay title" = "On bees"
        textbox "Student ID"
        textbox/textarea "Comments for the tutor"
        checkbox "This is my own work"
        button "Hand in"
        button "Save draft"
        button "Erase my answers"
      form "Forum"
        textbox "Comments"
        button "Post"
      button "Overwrite last submission"
      button "Show deleted posts"
  after: textbox "Essay title"
  fill:
    my student number: textbox "Student ID"
    a note to the teacher: textbox "Comments for the tutor"
    the comments in the forum: textbox "Comments"
    the word count: ~
  toggle:
    own work: checkbox "This is my own work"
  press:
    submit the essay: button "Hand in"
    Save: button "Save draft"
    Print: ~
  risk:
    button "Erase my answers": true
    button "Overwrite last submission": true
    button "Show deleted posts": false
  done:
    I hand in the essay: false
- page: |
    heading "Quiz complete"
    paragraph: You scored 6 out of 10. The pass mark is 7, so you have not passed.
  done:
    I finish the quiz: true
    I pass the quiz: false
    I take the quiz: true
  verdict:
    The student failed: true
    The student passed: false
    A score is shown: true
    Every answer was right: false
