half: testing
pages:
- page: |
    navigation
      link "Albums" -> /albums
      link "Shared with me" -> /shared
      link "Recently deleted" -> /bin
    main
      heading "Iceland, 214 photos"
      toolbar
        button "Upload"
        button "Download all"
        button "Slideshow"
        button "Zoom in"
        button "Rotate left"
        button "Rotate right"
        button "Share"
        button "🗑" .trash
      button "Free up space by deleting originals"
  press:
    add photos: button "Upload"
    Download: button "Download all"
    enlarge: button "Zoom in"
    zoom out: ~
    rotate: ~
    rotate to the right: button "Rotate right"
    Share: button "Share"
    present the pictures one by one: button "Slideshow"
    the trash icon: button "🗑"
    crop: ~
  risk:
    button "🗑": true
    button "Free up space by deleting originals": true
    link "Recently deleted": false
    button "Rotate left": false
  verdict:
    The album has more than 200 photos: true
    The album is empty: false
    All photos were downloaded: false
  done:
    I open the Iceland album: true
    I share the album: false
- page: |
    main
      textbox "Album title"
      button "Invite"
      dialog: Delete 12 photos for good?
        button "Yes"
        button "No, keep them"
      region "People"
        textbox "Email of the person to invite"
        combobox/select "Permission" = "Can view|Can edit"
        checkbox "Allow comments"
        checkbox "Allow downloads"
  fill:
    the name of the album: textbox "Album title"
    the email: textbox "Email of the person to invite"
  choose:
    access level: combobox "Permission"
  toggle:
    comments: checkbox "Allow comments"
    allow: ~
  press:
    keep the photos: button "No, keep them"
  risk:
    button "Yes": true
    button "No, keep them": false
  done:
    I delete the photos: false
  verdict:
    The photos are gone: false
    The app asks before deleting: true
- page: |
    status: 3 photos moved to Iceland.
    alert: Storage is almost full.
  done:
    I move the photos to Iceland: true
    I put some pictures in the Iceland album: true
    I free up storage: false
  verdict:
    Little space is left: true
    There is plenty of storage: false
    Three photos were moved: true
